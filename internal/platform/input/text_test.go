package input

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileWith(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// sparseFile holds only zeros, and takes no room on disk.
func sparseFile(t *testing.T, size int64) string {
	path := fileWith(t, "one\ntwo\n")
	must(t, os.Truncate(path, size))
	return path
}

// endlessPipe repeats text until its reader leaves.
func endlessPipe(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	go func() {
		pipe, err := os.OpenFile(path, os.O_WRONLY, 0)
		for chunk := []byte(strings.Repeat(text, 1000)); err == nil; {
			_, err = pipe.Write(chunk)
		}
		_ = pipe.Close()
	}()
	return path
}

func TestLineEndsBecomeLF(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "a": "a", "a\r": "a\n", "\ufeffa\r\n\r\nb\rc\n\r\rd": "a\n\nb\nc\n\n\nd",
		strings.Repeat("a\r\n", 10_000): strings.Repeat("a\n", 10_000), // some CR is the last byte of a read
	} {
		if got, err := ReadText(fileWith(t, text), int64(len(text))); err != nil || string(got) != want {
			t.Errorf("%.40q: got %.40q, %v", text, got, err)
		}
	}
}

func TestEndlessFilesAreRefusedInLittleMemory(t *testing.T) {
	const limit, little = 2 << 30, 512 << 20
	for _, c := range []struct{ path, want string }{
		{"/dev/zero", ":1: the line is longer than the limit of 1.0 MiB"},
		{endlessPipe(t, "x"), ":1: the line is longer"},
		{endlessPipe(t, strings.Repeat("x", 99)+"\n"), ": the file is larger than the limit of 64 MiB for a pipe"},
		{sparseFile(t, limit), ":3: the line is longer"},
		{sparseFile(t, limit+1), ": the file is larger than the limit of 2.0 GiB"},
		{fileWith(t, "a\r\nb\xff\nc"), ":2: this is not UTF-8"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := ReadText(c.path, limit)
		runtime.ReadMemStats(&after)
		used := after.TotalAlloc - before.TotalAlloc
		if err == nil || !strings.HasPrefix(err.Error(), c.path+c.want) || used > little {
			t.Errorf("want %s, got %v after allocating %d MiB", c.want, err, used>>20)
		}
	}
}

func TestReadFileKeepsToItsLimit(t *testing.T) {
	if got, err := ReadFile(fileWith(t, "a\r\xff"), 3); err != nil || string(got) != "a\r\xff" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, path := range []string{"/dev/zero", fileWith(t, "four")} {
		if _, err := ReadFile(path, 3); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
