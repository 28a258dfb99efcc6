package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
)

func TestComposeStackPassesARehearsal(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	docker, compose := testenv.Docker(t), testenv.Program(t, "docker-compose", "docker-compose")
	local := func(name string) string { return "seckillctl-local/" + name + ":latest" }
	inspect := exec.Command(docker, "image", "inspect", local("base"), local("redis"), local("nats"), local("postgres"))
	if err := inspect.Run(); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("the local images are missing; run `make docker-images`")
		}
		t.Skip("the local images are missing; run `make docker-images`")
	}

	project, password := "seckill-test-"+strings.ToLower(rand.Text()), rand.Text()
	// Not u.run, whose context has ended by the time of the cleanup.
	do := func(program string, args ...string) string {
		t.Helper()
		command := exec.Command(program, args...)
		command.Env = append(os.Environ(), u.env...)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", command.Args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	u.env = []string{
		"COMPOSE_FILE=" + u.inRepository("compose.yaml"), "COMPOSE_PROJECT_NAME=" + project, "SECKILL_STOCK=10",
		"SECKILL_TOKEN_SECRET=" + rand.Text(), "SECKILL_ADMIN_TOKEN=" + rand.Text(),
		"SECKILL_REDIS_PASSWORD=" + password, "SECKILL_DB_PASSWORD=" + password,
		"SECKILL_IMAGE=" + project, "SECKILL_IMAGE_REDIS=" + local("redis"),
		"SECKILL_IMAGE_NATS=" + local("nats"), "SECKILL_IMAGE_POSTGRES=" + local("postgres"),
		"SECKILL_API_PORT=0", "SECKILL_WORKER_PORT=0", "SECKILL_REDIS_PORT=0", "SECKILL_DB_PORT=0",
	}

	u.must(os.MkdirAll(u.path("context"), 0o700))
	do("install", binary, u.path("context/seckillctl"))
	do(docker, "build", "--force-rm", "--build-arg=BASE_IMAGE="+local("base"), "--tag="+project,
		"--file="+u.inRepository("deploy/prebuilt.Dockerfile"), u.path("context"))
	t.Cleanup(func() { do(docker, "rmi", project) })
	t.Cleanup(func() { do(compose, "down", "--volumes", "--timeout=0") })
	do(compose, "up", "--detach")

	published := func(service string, port int) string {
		address := do(docker, "ps", "--format={{.Ports}}",
			"--filter=label=com.docker.compose.project="+project,
			"--filter=label=com.docker.compose.service="+service)
		address, found := strings.CutSuffix(address, fmt.Sprintf("->%d/tcp", port))
		if !found || !strings.HasPrefix(address, "127.0.0.1:") {
			t.Fatalf("%s is published as %q, want one port on 127.0.0.1\n%s", service, address, do(compose, "logs"))
		}
		return address
	}
	worker := "http://" + published("worker", 8081)
	u.eventually(func() string { return "the worker:\n" + do(compose, "logs") }, func() bool {
		reply, err := http.Get(worker + "/ready")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
	u.run(exitPass, "serve", "--role=describe", "--stock=10", "--users=200", "--queue-url=nats://nats:4222",
		"--api-url=http://"+published("api", 8080), "--worker-url="+worker,
		"--redis-url=redis://:"+password+"@"+published("redis", 6379),
		"--db-url=postgres://seckill:"+password+"@"+published("postgres", 5432)+"/seckill?sslmode=disable")
	u.run(exitPass, "run", u.untimed("flash-sale"), "--target=target.yaml",
		"--qps=200", "--duration=1s", "--users=200").
		result().wantOrders(10, 10, 0)
}
