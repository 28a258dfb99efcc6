package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
)

// Redis starts a private server that ends with the test. The URL holds its random password.
// It stores nothing on disk unless options, which are redis-server's own, say so.
func Redis(t testing.TB, options ...string) (url string, client *redis.Client) {
	t.Helper()
	program := Program(t, "redis-server", "redis-server")
	s, password := newServer(t), rand.Text()
	s.start(syscall.SIGKILL, program, append([]string{
		"--bind", loopback, "--port", s.port, "--cluster-port", s.reservePort(),
		"--requirepass", password, "--save", "", "--repl-diskless-sync-delay", "0",
	}, options...)...)
	client = redis.NewClient(&redis.Options{Addr: s.address(), Password: password, MaxRetries: -1, DialerRetries: 1})
	t.Cleanup(func() { _ = client.Close() })
	s.await(func(ctx context.Context) error { return client.Ping(ctx).Err() })
	return fmt.Sprintf("redis://:%s@%s", password, s.address()), client
}
