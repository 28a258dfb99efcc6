package fastconn

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"seckillctl/server/internal/testbed"
)

func pair(t *testing.T) (server net.Conn, client *net.TCPConn) {
	listener := testbed.Got(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))(t)
	defer listener.Close()
	client = testbed.Got(net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr)))(t)
	server = testbed.Got(Listener{listener}.Accept())(t)
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return server, client
}

// It is more than the sockets hold, so that writes are cut short and must wait.
var large = bytes.Repeat([]byte("0123456789abcde"), 2<<20)

func TestALargeRequestArrivesWhole(t *testing.T) {
	server, client := pair(t)
	go func() {
		_, _ = client.Write(large) // the comparison shows a failure
		_ = client.Close()
	}()
	testbed.Equal(t, "whole", bytes.Equal(testbed.Got(io.ReadAll(server))(t), large), true)
}

func TestALargeReplyArrivesWhole(t *testing.T) {
	server, client := pair(t)
	go func() {
		_, _ = server.Write(large)
		_ = server.Close()
	}()
	testbed.Equal(t, "whole", bytes.Equal(testbed.Got(io.ReadAll(client))(t), large), true)
}

func TestADeadlineFiresAndNeverEarly(t *testing.T) {
	for name, block := range map[string]func(net.Conn) (int, error){
		"read":  func(c net.Conn) (int, error) { return c.Read(make([]byte, 1)) },
		"write": func(c net.Conn) (int, error) { return c.Write(large) },
	} {
		server, client := pair(t)
		testbed.Must(t, server.SetDeadline(time.Now().Add(time.Hour)))
		testbed.Got(client.Write([]byte{1}))(t)
		testbed.Got(server.Read(make([]byte, 1)))(t)
		testbed.Got(server.Write([]byte{1}))(t)
		for range 2 { // sooner than the timer, and then later
			due := time.Now().Add(2 * slack)
			testbed.Must(t, server.SetDeadline(due))
			if _, err := block(server); !errors.Is(err, os.ErrDeadlineExceeded) || time.Now().Before(due) {
				t.Errorf("%s: %v, %s before its time", name, err, time.Until(due))
			}
		}
		testbed.Must(t, server.SetDeadline(time.Time{}))
		testbed.Got(client.Write([]byte{1}))(t)
		testbed.Got(server.Read(make([]byte, 1)))(t)
	}
}

func TestACloseIsDistinguishedFromAReset(t *testing.T) {
	for linger, want := range map[int]error{-1: io.EOF, 0: syscall.ECONNRESET} {
		server, client := pair(t)
		testbed.Must(t, errors.Join(client.SetLinger(linger), client.Close()))
		if n, err := server.Read(make([]byte, 1)); n != 0 || !errors.Is(err, want) {
			t.Errorf("got %d and %v, want %v", n, err, want)
		}
	}
}
