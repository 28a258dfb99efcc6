package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"seckillctl/internal/platform/testenv"
)

// userWithDocker has the local images, and no server on PATH.
func userWithDocker(t *testing.T) *user {
	testenv.LocalImages(t)
	u := newUser(t)
	u.docker, u.env = true, []string{"PATH=" + t.TempDir()}
	return u
}

func (u *user) askDocker(args ...string) []string {
	u.Helper()
	output, err := exec.Command("docker", args...).Output() // with no context, so that a cleanup can use it
	u.must(err)
	return strings.Fields(string(output))
}

// group is what a run has in Docker.
type group struct {
	*user
	name    string
	volumes []string
}

// group waits for the load, and checks that every port is published on loopback alone.
func (i *invocation) group() group {
	i.Helper()
	i.awaitPhase("load")
	notes, _ := filepath.Glob(filepath.Join(i.tmp, "*", "docker-group"))
	if len(notes) != 1 {
		i.Fatalf("want one group, got %v", notes)
	}
	name, err := os.ReadFile(notes[0])
	i.must(err)
	g := group{user: i.user, name: string(name)}
	inspect := func(format string) []string {
		return i.askDocker(append([]string{"inspect", "--format", format}, g.containers()...)...)
	}
	g.volumes = inspect("{{range .Mounts}}{{.Name}} {{end}}")
	hosts := inspect("{{range .HostConfig.PortBindings}}{{range .}}at:{{.HostIp}} {{end}}{{end}}")
	if !slices.Equal(slices.Compact(hosts), []string{"at:127.0.0.1"}) {
		i.Errorf("ports are published %v", hosts)
	}
	return g
}

func (g group) containers() []string {
	return g.askDocker("ps", "--all", "--filter", "name="+g.name, "--format", "{{.Names}}")
}

func (g group) remains() []string {
	foreign := func(name string) bool { return !slices.Contains(g.volumes, name) }
	volumes := slices.DeleteFunc(g.askDocker("volume", "ls", "--quiet"), foreign)
	networks := g.askDocker("network", "ls", "--quiet", "--filter", "name="+g.name)
	return slices.Concat(g.containers(), networks, volumes, g.leftovers())
}

func (g group) wantGone() {
	g.Helper()
	if left := g.remains(); len(left) > 0 {
		g.Errorf("left behind: %v", left)
	}
}

func TestSoakFaultsInContainers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		scenario, flags string
		exit            int
		parts           []string
	}{
		"sentinel": {"redis-failover", "", exitPass, []string{"redis", "queue"}},
		"cluster":  {"cluster-failover", "", exitPass, []string{"redis"}},
		"lua-mq":   {"redis-failover", "--strategy lua-mq", exitFail, []string{"redis"}},
		"queue":    {"queue-outage", "--db postgres", exitPass, []string{"queue", "ledger"}},
		"the rest": {
			"", "--queue rabbitmq --db mysql --gateway nginx " +
				"--fault redis-master-pause@1s+1s --fault queue-kill@3s+1s --fault db-kill@5s+1s",
			exitPass, []string{"queue", "ledger"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := userWithDocker(t)
			scenario := "light.yaml"
			if u.write(scenario, light); c.scenario != "" {
				scenario = u.untimed(c.scenario)
			}
			run := u.start(append([]string{"chaos", scenario, "--runtime", "docker"}, strings.Fields(c.flags)...)...)
			g := run.group()
			run.wait(c.exit).result().wantLanded()
			g.wantGone()
			if c.exit == exitFail {
				u.wantInvariant("no-lost-order", "violated")
			}
			for _, part := range c.parts {
				wantInOrder(t, u.report().Run.Parts[part], []string{"container", "seckillctl-local/"})
			}
		})
	}
}

func TestCtrlCRemovesEvenAPausedContainer(t *testing.T) {
	t.Parallel()
	u := userWithDocker(t)
	// The runtime auto finds no Redis on PATH.
	run := u.start("chaos", "queue-outage", "--fault", "redis-master-pause@1s+1m", "--qps", "200")
	g := run.group()
	run.awaitPhase("inject")
	paused := u.askDocker("ps", "--filter", "name="+g.name, "--filter", "status=paused", "--quiet")
	if len(paused) != 1 || len(g.containers()) != 1 {
		t.Errorf("want Redis alone in a container, and paused: %v of %v", paused, g.containers())
	}
	u.must(run.command.Process.Signal(syscall.SIGINT))
	run.wait(exitInconclusive)
	g.wantGone()
	wantInOrder(t, u.read("runs/latest/logs/redis.log"), []string{"Ready to accept connections"})
}

func TestContainersGoAfterSIGKILL(t *testing.T) {
	t.Parallel()
	u := userWithDocker(t)
	run := u.start("run", "--runtime", "docker", "--qps", "100", "--duration", "1m")
	g := run.group()
	u.must(run.command.Process.Kill())
	run.wait(-1)
	u.eventually(func() string { return fmt.Sprint("the end of ", g.remains()) },
		func() bool { return len(g.remains()) == 0 })
}

// It runs alone, since any other run would do the removing.
func TestTheNextRunRemovesWhatAKilledCleanUpLeft(t *testing.T) {
	u := userWithDocker(t)
	run := u.start("run", "--runtime", "docker", "--qps", "100", "--duration", "1m")
	g := run.group()
	children, err := (&process.Process{Pid: int32(run.command.Process.Pid)}).Children()
	u.must(err)
	for _, child := range children {
		if line, _ := child.Cmdline(); strings.Contains(line, "janitor") {
			u.must(child.Kill())
		}
	}
	u.must(run.command.Process.Kill())
	run.wait(-1)
	if len(g.containers()) != 2 {
		t.Fatalf("want two containers left, got %v", g.containers())
	}
	g.user = userWithDocker(t)
	g.run(exitPass, "run", "last-ten", "--runtime", "docker", "--users", "50")
	g.wantGone()
}

func TestAContainerThatDiesEndsTheRun(t *testing.T) {
	t.Parallel()
	u := userWithDocker(t)
	run := u.start("run", "--runtime", "docker", "--qps", "100", "--duration", "1m")
	g := run.group()
	u.askDocker("kill", g.name+"-nats")
	run.wait(exitCannotRun).complains("nats", "exit status 137", "Server is ready")
	g.wantGone()
}

func TestNoDockerIsNamed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run(exitCannotRun, "run", "--runtime", "docker").complains("Docker", "no-docker.sock", "install")
	u.env = []string{"DOCKER_HOST=ssh://builder.invalid"}
	u.run(exitCannotRun, "serve", "--runtime", "docker").complains("another machine", "DOCKER_HOST")
}

func TestAMissingImageIsNamed(t *testing.T) {
	t.Parallel()
	registry := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(registry.Close)
	u, image := userWithDocker(t), registry.Listener.Addr().String()+"/redis:none"
	u.env = append(u.env, "SECKILL_IMAGE_REDIS="+image)
	u.run(exitCannotRun, "run", "--runtime", "docker").complains("Pulling", image).
		complains(image, "SECKILL_IMAGE_REDIS", "make docker-images")
	u.run(exitCannotRun, "chaos").complains("apt-get install redis-server", image)
	r := u.run(exitPass, "run", "last-ten", "--users", "50").complains("image", "emulated").result()
	r.want(r.Run.Emulated, "an emulated Redis", r.Run)
}
