// Package testenv finds the programs that tests need.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// SkipInQuick skips a test under `go test -short`, which is what `make quick` runs. Everything in this package that
// finds a program or starts a server calls it, so only a test that is slow for another reason needs to.
func SkipInQuick(t testing.TB, reason string) {
	t.Helper()
	if testing.Short() {
		t.Skipf("left out of `make quick` (-short), because %s; `make test` runs it", reason)
	}
}

// Program returns the path of a program from the Debian package pkg.
// Without it the test is skipped with the reason or, in CI, fails.
func Program(t testing.TB, name, pkg string) string {
	t.Helper()
	SkipInQuick(t, "it needs "+name)
	for _, candidate := range []string{name, filepath.Join("/usr/sbin", name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, name, pkg)
	return ""
}

// Missing ends a test that lacks a program.
func Missing(t testing.TB, name, pkg string) {
	t.Helper()
	SkipInQuick(t, "it needs "+name)
	skipOrFail(t, "%s is not installed; run `sudo apt-get install %s`", name, pkg)
}

func skipOrFail(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Eventually waits until a condition holds, and ends the test if it never does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
