package testenv

import (
	"os/exec"
	"testing"
)

// LocalImages ends a test that lacks Docker or the images of `make docker-images`, so that no test pulls one.
func LocalImages(t testing.TB) {
	t.Helper()
	Docker(t)
	args := []string{"image", "inspect", "--format", "{{.Id}}"}
	for _, name := range []string{"redis", "nats", "rabbitmq", "mariadb", "postgres", "nginx"} {
		args = append(args, "seckillctl-local/"+name)
	}
	if output, err := exec.CommandContext(t.Context(), "docker", args...).CombinedOutput(); err != nil {
		lacking(t, "the local images are not built; run `make docker-images`\n%s", output)
	}
}
