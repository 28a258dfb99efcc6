package testenv

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// Daemon is a folder, a certificate and ports for a server that a test kills and starts again.
type Daemon struct {
	Dir, CertificateFile, KeyFile string

	server *server
}

// NewDaemon starts nothing yet. The certificate is self-signed, for the loopback address.
func NewDaemon(t testing.TB) *Daemon {
	t.Helper()
	s := newServer(t)
	d := &Daemon{Dir: s.dir, server: s}
	d.CertificateFile, d.KeyFile = s.writeCertificate()
	t.Cleanup(func() {
		if log, err := os.ReadFile(s.path("log")); err == nil && t.Failed() {
			t.Logf("the end of the server's log:\n%s", log[max(len(log)-4<<10, 0):])
		}
	})
	return d
}

// Port reserves another loopback port.
func (d *Daemon) Port() string { return d.server.reservePort() }

// Start runs a program in the folder, until kill is called or the test ends. It does not wait for an answer.
func (d *Daemon) Start(program string, args, env []string) (kill func()) {
	s := d.server
	s.Helper()
	log, err := os.OpenFile(s.path("log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	s.must(err)
	defer log.Close()
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = d.Dir, append(os.Environ(), env...), log, log
	command.SysProcAttr = new(syscall.SysProcAttr)
	endWithParent(command.SysProcAttr, syscall.SIGKILL)
	s.must(command.Start())
	kill = func() { _, _ = command.Process.Kill(), command.Wait() } // both fail harmlessly the second time
	s.Cleanup(kill)
	return kill
}
