package testenv

import (
	"context"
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
		skipOrFail(t, "no Docker daemon answers; start one, or set DOCKER_HOST: %v\n%s", err, output)
	}
	return program
}

// LocalImages ends a test that lacks Docker or the images of `make docker-images`, so that no test pulls one.
func LocalImages(t testing.TB) {
	t.Helper()
	Docker(t)
	args := []string{"image", "inspect", "--format", "{{.Id}}"}
	for _, name := range []string{"redis", "nats", "rabbitmq", "mariadb", "postgres", "nginx"} {
		args = append(args, "seckillctl-local/"+name)
	}
	if output, err := exec.CommandContext(t.Context(), "docker", args...).CombinedOutput(); err != nil {
		skipOrFail(t, "the local images are not built; run `make docker-images`\n%s", output)
	}
}
