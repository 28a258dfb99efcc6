package compat

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"seckillctl/internal/platform/testenv"
)

const (
	exitPass = iota
	exitFail
	exitBadInput
	exitInconclusive
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "seckillctl-compat-"); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// build is not seen by the cache of go test, so run these tests with -count=1.
var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(binDir, "seckillctl")
	command := exec.Command("go", "build", "-o", path, "../cmd/seckillctl")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// command prepares a start of the present seckillctl.
func command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	testenv.SkipInQuick(t, "it builds seckillctl")
	program, err := build()
	must(t, err)
	return exec.CommandContext(t.Context(), program, args...)
}

// run expects the exit code, and returns stdout.
func run(t *testing.T, exit int, args ...string) []byte {
	t.Helper()
	return finish(t, exit, command(t, args...))
}

func finish(t *testing.T, exit int, c *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	c.Stderr = &stderr
	stdout, err := c.Output()
	if c.ProcessState.ExitCode() != exit {
		t.Fatalf("%v: want exit code %d, got %v\n%s\n%.2000s", c.Args[1:], exit, err, &stderr, stdout)
	}
	return stdout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// release1 unpacks a private copy of what release 1 wrote, and returns its folder.
func release1(t *testing.T) string {
	t.Helper()
	archive, err := zip.OpenReader("testdata/release-1.zip")
	must(t, err)
	defer archive.Close()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	return dir
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return content
}

// alwaysOK starts a service that answers every request with 200, and returns its URL.
func alwaysOK(t *testing.T) string {
	service := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(service.Close)
	return service.URL
}
