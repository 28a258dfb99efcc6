package compat

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const (
	exitPass = iota
	exitFail
	exitBadInput
	exitInconclusive
	exitCannotRun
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
	program, err := build()
	must(t, err)
	return exec.CommandContext(t.Context(), program, args...)
}

// run expects the exit code, and returns stdout.
func run(t *testing.T, exit int, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	c := command(t, args...)
	c.Stderr = &stderr
	stdout, err := c.Output()
	if c.ProcessState.ExitCode() != exit {
		t.Fatalf("%v: want exit code %d, got %v\n%s\n%.2000s", args, exit, err, &stderr, stdout)
	}
	return stdout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
