package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Python returns the interpreter that has Debian's packages, which the first python3 on PATH may not be.
// Without one of the modules the test is skipped with the reason or, in CI, fails.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	python := Program(t, "/usr/bin/python3", "python3")
	for _, module := range modules {
		if _, err := os.Stat(filepath.Join("/usr/lib/python3/dist-packages", module)); err != nil {
			Missing(t, "Python's "+module, "python3-"+module)
		}
	}
	return python
}
