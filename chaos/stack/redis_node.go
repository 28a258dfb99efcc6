package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/docker"
)

const redisConfig = "redis.conf"

// ErrNoRedis is the error for a run that needs a real Redis where none is installed.
var ErrNoRedis = errors.New("this needs a real Redis, and neither redis-server nor valkey-server is on PATH; " +
	"install one with `sudo apt-get install redis-server` or `brew install redis`")

var redisSoftware = software{image: "redis:7.4.2", installed: finds(RedisProgram)}

// RedisProgram finds the installed Redis.
func RedisProgram() (string, error) {
	for _, name := range []string{"redis-server", "valkey-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", ErrNoRedis
}

// runRedis makes the node a Redis. Call configure before starting it.
func (n *Node) runRedis(image string, flags ...string) error {
	if image == "" {
		program, err := RedisProgram()
		n.runAs(program, append([]string{"./" + redisConfig}, flags...)...)
		return err
	}
	inside := "/data/" + redisConfig
	n.runIn(docker.Spec{
		Image: image, Entrypoint: []string{"redis-server", inside}, Args: append([]string{"--dir", "/data"}, flags...),
		Ports: n.publishing(n.port),
	}, inside)
	return nil
}

// configure writes the node's settings anew, over whatever Redis has added to them.
func configure(node *Node, settings ...string) error {
	listening := []string{"bind " + loopback}
	if _, contained := node.runner.(*container); contained { // a published port arrives on the container's own address
		listening = []string{"bind 0.0.0.0", "protected-mode no"}
	}
	settings = slices.Concat(listening, []string{fmt.Sprint("port ", node.port), `logfile ""`}, settings)
	return os.WriteFile(filepath.Join(node.dir, redisConfig), []byte(strings.Join(settings, "\n")+"\n"), 0o600)
}

// shareNetwork makes containers that have not started yet share the network of an extra container, which publishes each
// port under the same number. The addresses that Sentinel and Cluster announce then work both inside and outside.
func (s *Stack) shareNetwork(ctx context.Context, nodes []*Node) error {
	first, contained := nodes[0].runner.(*container)
	if !contained {
		return nil
	}
	spec := docker.Spec{
		Name: nodes[0].Name + "-network", Image: first.spec.Image, Entrypoint: []string{"sleep"}, Args: []string{"infinity"},
		Ports: map[int]int{},
	}
	for _, node := range nodes {
		spec.Ports[node.port] = node.port
	}
	owner, err := s.containers.Create(ctx, spec)
	if err != nil {
		return err
	}
	wait, err := owner.Run(ctx, io.Discard)
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", spec.Name, err)
	}
	go wait()
	for _, node := range nodes {
		member := node.runner.(*container)
		member.spec.Ports, member.spec.Beside = nil, owner
	}
	return nil
}

func redisVersion(ctx context.Context, client *redis.Client) (string, error) {
	info, err := client.InfoMap(ctx, "server").Result()
	server := info["Server"]
	name := cmp.Or(server["server_name"], "redis") + "-server"
	return name + " " + cmp.Or(server["valkey_version"], server["redis_version"]), err
}
