package testbed

import (
	"net"
	"os/exec"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/internal/platform/testenv"
)

// Redis is a redis-server child process, and a client for looking into it.
type Redis struct {
	*redis.Client
	Address string

	t       testing.TB
	args    []string
	process *exec.Cmd
}

// Listen opens a free loopback port.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// StartRedis runs a Redis that keeps nothing on disk, unless args say otherwise.
func StartRedis(t testing.TB, args ...string) *Redis {
	t.Helper()
	free := Listen(t)
	Must(t, free.Close())
	r := &Redis{Address: free.Addr().String(), t: t}
	host, port, _ := net.SplitHostPort(r.Address)
	r.args = append([]string{"--bind", host, "--port", port, "--dir", t.TempDir(), "--save", ""}, args...)
	r.Client = redisurl.Node(redis.Options{Addr: r.Address}, timeout, nil)
	t.Cleanup(func() {
		_ = r.Close()
		r.Kill()
	})
	r.Start()
	return r
}

// Start runs the process, on the same port and data as before a Kill.
func (r *Redis) Start() {
	r.t.Helper()
	process := exec.Command(testenv.Program(r.t, "redis-server", "redis-server"), r.args...)
	Must(r.t, process.Start())
	r.process = process
	Await(r.t, "Redis to start", func() bool {
		// A client of its own, since go-redis rests for a second after a run of failed dials.
		probe := redisurl.Node(redis.Options{Addr: r.Address}, timeout, nil)
		defer probe.Close()
		// The process id shows that nobody else took the port in the meantime.
		info := probe.InfoMap(r.t.Context())
		return info.Item("Server", "process_id") == strconv.Itoa(process.Process.Pid) &&
			info.Item("Persistence", "loading") == "0"
	})
}

// Kill ends the process without warning.
func (r *Redis) Kill() {
	if r.process != nil {
		_ = r.process.Process.Kill()
		_ = r.process.Wait() // reports the kill
		r.process = nil
	}
}
