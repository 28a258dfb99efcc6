package testenv

import (
	"context"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const (
	loopback = "127.0.0.1"
	nobody   = 65534
)

// server is a child process with a folder and a port of its own.
type server struct {
	testing.TB
	dir, port string
	user      *syscall.Credential // nil for the test's own
	ended     chan struct{}
}

func newServer(t testing.TB) *server {
	t.Helper()
	SkipInQuick(t, "it starts a server")
	s := &server{TB: t, ended: make(chan struct{})}
	var err error
	s.dir, err = os.MkdirTemp("", "seckillctl-test-server-") //nolint:usetesting // no other user may enter t.TempDir
	s.must(err)
	t.Cleanup(func() { s.must(os.RemoveAll(s.dir)) })
	if os.Geteuid() == 0 { // the databases refuse to run as root
		s.user = &syscall.Credential{Uid: nobody, Gid: nobody}
		s.must(os.Chown(s.dir, nobody, nobody))
	}
	s.port = s.reservePort()
	return s
}

// reservePort looks below the ports of outgoing connections, one of which could take it before the server does.
// A UDP socket on the same number keeps other tests away from it.
func (s *server) reservePort() string {
	s.Helper()
	const first, count, tries = 10_000, 2_000, 200
	for range tries {
		port := strconv.Itoa(first + rand.IntN(count))
		address := net.JoinHostPort(loopback, port)
		marker, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		s.Cleanup(func() { _ = marker.Close() })
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return port
		}
	}
	s.Fatal("found no free loopback port")
	return ""
}

func (s *server) address() string { return net.JoinHostPort(loopback, s.port) }

func (s *server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *server) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *server) command(program string, args []string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.user}
	return command
}

// run waits for a program that prepares the folder.
func (s *server) run(program string, args ...string) {
	s.Helper()
	if output, err := s.command(program, args).CombinedOutput(); err != nil {
		s.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// start runs the server until the test ends, and then sends it stop.
func (s *server) start(stop syscall.Signal, program string, args ...string) {
	s.Helper()
	log, err := os.Create(s.path("log"))
	s.must(err)
	defer log.Close()
	command := s.command(program, args)
	command.Stdout, command.Stderr = log, log
	endWithParent(command.SysProcAttr, stop)
	s.must(command.Start())
	go func() {
		_ = command.Wait() // await shows the log of one that ends early
		close(s.ended)
	}()
	s.Cleanup(func() {
		_ = command.Process.Signal(stop)
		<-s.ended
	})
}

// await returns once the server answers.
func (s *server) await(ping func(context.Context) error) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	defer cancel()
	for err := ping(ctx); err != nil; err = ping(ctx) {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-s.ended:
		case <-ctx.Done():
		}
		log, _ := os.ReadFile(s.path("log"))
		s.Fatalf("the server does not answer: %v\n%s", err, log)
	}
}
