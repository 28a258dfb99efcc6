package e2e

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
)

const tinyCompose = `services:
  redis:
    image: seckillctl-local/redis
    container_name: %[1]s
    command: redis-server --appendonly yes --appendfsync always --protected-mode no --requirepass hush-hush
    volumes: ["data:/data"]
  api:
    build: .
    image: %[1]s
    environment: {SHOP_LISTEN: ":8080", SHOP_REDIS: "%[1]s:6379", SHOP_PASSWORD: hush-hush, SHOP_API_TOKEN: hush-token}
    ports: ["8080"]
  writer:
    build: .
    restart: always
    links: ["redis:cache"]
    environment: {SHOP_ROLE: worker, SHOP_REDIS: "cache:6379", SHOP_PASSWORD: hush-hush}
volumes:
  data: {name: %[1]s}
`

// newComposeShop also has a volume of the user's own, under the name that the Compose file gives its volume.
func newComposeShop(t *testing.T) *user {
	testenv.LocalImages(t)
	testenv.Program(t, "docker-compose", "docker-compose")
	u := newTinyShop(t, yamlKeys{
		"cache": "{is: redis, service: redis}", "api": "{is: server, service: api}",
		"writer": "{is: worker, service: writer, ready: {log: consumer started}}",
	}, yamlKeys{"compose": "app/compose.yaml"})
	u.docker = true
	volume := "shop-" + strings.ToLower(rand.Text())
	u.askDocker("volume", "create", volume)
	t.Cleanup(func() {
		u.askDocker("volume", "rm", volume) // it fails if the rehearsal has removed it
		if images := u.askDocker("images", "--quiet", volume); len(images) > 0 {
			t.Errorf("the build took the name %s, which may be that of the user's own image", volume)
		}
	})
	u.write("app/tinyshop", u.read("tinyshop"))
	u.write("app/Dockerfile", "FROM scratch\nCOPY tinyshop /\nCMD [\"/tinyshop\"]\n")
	u.write("app/compose.yaml", fmt.Sprintf(tinyCompose, volume))
	return u
}

func (u *user) leftInDocker(project string) (left []string) {
	for _, list := range []string{"ps -a", "network ls", "volume ls", "images"} {
		for _, line := range u.askDocker(strings.Fields(list)...) {
			if strings.Contains(line, project) {
				left = append(left, line)
			}
		}
	}
	return left
}

func TestAComposeFileGetsProcessAndLinkFaults(t *testing.T) {
	t.Parallel()
	u := newComposeShop(t)
	run := u.start(onParts("--qps 50 --duration 14s --fault redis-latency@1s+1s --fault partition:writer@3s+500ms " +
		"--fault server-pause@4s+500ms --fault redis-master-kill@6s+500ms")...).awaitPhase("inject")
	project := run.group().name
	r := run.wait(exitPass).result().wantLanded("redis-latency", "partition", "server-pause", "redis-master-kill")
	r.want(len(r.Exits) == 1 && r.Exits[0].Part == "writer", "the writer's crash, which Docker repairs", r.Exits)
	if log := u.read("runs/latest/logs/api.log"); strings.Contains(log, "hush") || !strings.Contains(log, "TOKEN=***") {
		t.Errorf("the secrets of the Compose file are not masked:\n%s", log)
	}
	if left := append(u.leftInDocker(project), u.leftovers()...); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestSIGKILLLeavesNothingOfAComposeProject(t *testing.T) {
	t.Parallel()
	u := newComposeShop(t)
	run := u.start(onParts("--fault redis-master-pause@300ms+1m")...).awaitPhase("inject")
	project := run.group().name
	u.must(run.command.Process.Kill())
	_ = run.command.Wait()
	if u.awaitNoLeftovers(); u.leftInDocker(project) != nil {
		t.Errorf("left behind: %v", u.leftInDocker(project))
	}

	u.writeParts(yamlKeys{"cache": "{is: redis, service: reddis}"}, yamlKeys{"compose": "app/compose.yaml"})
	u.run(exitBadInput, onParts("")...).complains("parts.cache.service", "reddis", "redis")
}

// newContainerShop has its Redis in a container of the user's own.
func newContainerShop(t *testing.T, flags ...string) (u *user, state func() string) {
	testenv.LocalImages(t)
	name, address := "shop-"+strings.ToLower(rand.Text()), unusedAddress(t)
	u = newTinyShop(t, yamlKeys{"cache": fmt.Sprintf(`{is: redis, container: %s, address: "%s"}`, name, address)}, nil)
	u.docker = true
	u.run(exitCannotRun, onParts("")...).complains(name, "parts.cache.container")
	u.askDocker(slices.Concat([]string{"run", "-d", "--name", name, "-p", address + ":6379"}, flags, strings.Fields(
		"seckillctl-local/redis redis-server --appendonly yes --appendfsync always --protected-mode no"))...)
	t.Cleanup(func() { u.askDocker("rm", "-fv", name) })
	return u, func() string { return u.askDocker("inspect", "-f", "{{.State.Status}}@{{.State.StartedAt}}", name)[0] }
}

func TestTheUsersContainerIsTouchedOnlyByFaultsAndIsLeftRunning(t *testing.T) {
	t.Parallel()
	u, state := newContainerShop(t)
	before := state()
	if u.run(exitPass, onParts("--duration 500ms")...); state() != before {
		t.Errorf("a run without faults changed the container from %s to %s", before, state())
	}
	r := u.run(exitPass, onParts("--duration 8s --fault pause:cache@500ms+500ms --fault redis-master-kill@2s+500ms")...).
		result().wantLanded("pause", "redis-master-kill")
	r.want(r.Exits == nil, "no exit", r.Exits)

	for fault, during := range map[string]string{"pause": "paused", "kill": "exited"} {
		run := u.start(onParts("--fault " + fault + ":cache@300ms+1m")...).awaitPhase("inject")
		if !strings.HasPrefix(state(), during) {
			t.Errorf("during %s the container is %s", fault, state())
		}
		u.must(run.command.Process.Kill())
		_ = run.command.Wait()
		if u.awaitNoLeftovers(); !strings.HasPrefix(state(), "running") {
			t.Fatalf("SIGKILL during %s left the container %s", fault, state())
		}
	}
}

func TestAContainerThatAKillWouldDeleteIsNotKilled(t *testing.T) {
	t.Parallel()
	u, _ := newContainerShop(t, "--rm")
	u.run(exitBadInput, onParts("--fault kill:cache@1s")...).complains("--rm")
}

func TestStartedStoresCanBeContainers(t *testing.T) {
	t.Parallel()
	testenv.LocalImages(t)
	u := newTinyShop(t, yamlKeys{
		"cache": "{is: redis, start: sentinel, password: very-secret}",
		"db":    "{is: mysql, start: true, user: root, database: shop, init: schema.sql}",
		"mq":    "{is: rabbitmq, start: true}", "bus": "{is: nats, start: true, user: shop}",
	}, yamlKeys{"reset": `"true"`})
	u.docker = true
	u.write("schema.sql", "CREATE TABLE orders (id int);")
	r := u.run(exitPass, onParts("--runtime docker --duration 1s")...).result()
	for name, version := range r.Run.Parts {
		r.want(strings.Contains(version, "container"), name+" in a container", version)
	}
	r.want(len(r.Run.Parts) == 4, "four stores", r.Run.Parts)
}
