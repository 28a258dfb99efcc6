package testenv

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"
)

// Docker returns the path of the docker program, once its daemon has answered.
// Without either the test is skipped with the reason or, in CI, fails.
func Docker(t testing.TB) string {
	t.Helper()
	program := Program(t, "docker", "docker.io")
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	output, err := exec.CommandContext(ctx, program, "version", "--format", "{{.Server.Version}}").CombinedOutput()
	if err != nil {
		const format = "no Docker daemon answers; start one, or set DOCKER_HOST: %v\n%s"
		if os.Getenv("CI") != "" {
			t.Fatalf(format, err, output)
		}
		t.Skipf(format, err, output)
	}
	return program
}
