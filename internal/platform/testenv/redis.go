package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"strings"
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

// RedisWithTLS returns a URL that uses TLS. The PEM file ca is the authority for its certificate, which is for
// 127.0.0.1.
func RedisWithTLS(t testing.TB) (url, ca string, client *redis.Client) {
	t.Helper()
	s := newServer(t)
	ca, key := s.writeCertificate()
	_, client = Redis(t, "--tls-port", s.port, "--tls-cert-file", ca, "--tls-key-file", key, "--tls-auth-clients", "no")
	return fmt.Sprintf("rediss://:%s@%s", client.Options().Password, s.address()), ca, client
}

// Sentinel starts one that watches master under the name shop, and returns its address. With "" it needs no password.
func Sentinel(t testing.TB, master *redis.Client, password string) (address string) {
	t.Helper()
	s, watched := newServer(t), master.Options()
	config := s.write("sentinel.conf", fmt.Sprintf("bind %s\nport %s\nrequirepass %q\nsentinel monitor shop %s 1\n"+
		"sentinel auth-pass shop %s\n",
		loopback, s.port, password, strings.Replace(watched.Addr, ":", " ", 1), watched.Password))
	s.must(os.Chmod(config, 0o666)) // it rewrites the file, and may run as another user
	s.start(syscall.SIGKILL, Program(t, "redis-server", "redis-server"), config, "--sentinel")
	client := redis.NewClient(&redis.Options{Addr: s.address(), Password: password, MaxRetries: -1, DialerRetries: 1})
	defer client.Close()
	s.await(func(ctx context.Context) error { return client.Ping(ctx).Err() })
	return s.address()
}

// Twemproxy starts one in front of a Redis, and returns its URL.
func Twemproxy(t testing.TB, behind *redis.Client) (url string) {
	t.Helper()
	program := Program(t, "nutcracker", "nutcracker")
	s, o := newServer(t), behind.Options()
	config := s.write("nutcracker.yml", fmt.Sprintf(
		"shop:\n  listen: %s\n  redis: true\n  redis_auth: %s\n  servers:\n   - %s:1\n",
		s.address(), o.Password, o.Addr))
	s.start(syscall.SIGKILL, program, "--conf-file", config, "--output", s.path("own.log"),
		"--stats-addr", loopback, "--stats-port", s.reservePort())
	s.await(func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.address())
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return fmt.Sprintf("redis://:%s@%s", o.Password, s.address())
}
