// Package fastconn makes the connections of an HTTP server cheaper for many small requests.
package fastconn

import (
	"io"
	"net"
	"syscall"
	"time"

	"seckillctl/internal/platform/rawsock"
)

// slack is how late a deadline may fire. It is never early.
const slack = 50 * time.Millisecond

// Listener hands out connections that one goroutine at a time may use, though any may close them.
type Listener struct{ net.Listener }

// Accept leaves a connection that is not plain TCP as it is.
func (l Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	tcp, ok := accepted.(*net.TCPConn)
	if !ok {
		return accepted, err
	}
	raw, err := tcp.SyscallConn()
	c := &conn{
		Conn: tcp, raw: raw, reading: deadline{set: tcp.SetReadDeadline}, writing: deadline{set: tcp.SetWriteDeadline},
	}
	c.receive, c.send = c.attempt(rawsock.Receive), c.attempt(rawsock.Send)
	return c, err
}

type conn struct {
	net.Conn
	raw              syscall.RawConn
	reading, writing deadline
	shortcut         *shortcut // may be nil

	// The two functions are created once, and use these fields for their arguments and results, so that a request
	// allocates nothing.
	receive, send func(fd uintptr) (done bool)
	buffer        []byte
	count         int
	errno         syscall.Errno
}

func (c *conn) attempt(call func(uintptr, []byte) (int, syscall.Errno)) func(uintptr) bool {
	return func(fd uintptr) bool {
		c.count, c.errno = call(fd, c.buffer)
		return c.errno != syscall.EAGAIN
	}
}

func (c *conn) Read(into []byte) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	if c.shortcut != nil && c.shortcut.idle {
		return c.shortcut.read(into)
	}
	return c.read(into, c.receive)
}

func (c *conn) read(into []byte, receive func(fd uintptr) (done bool)) (int, error) {
	c.buffer = into
	c.reading.apply()
	if err := c.outcome("read", c.raw.Read(receive)); err != nil {
		return 0, err
	} else if c.count == 0 {
		return 0, io.EOF
	}
	return c.count, nil
}

func (c *conn) Write(data []byte) (written int, _ error) {
	c.writing.apply()
	for ; written < len(data); written += c.count {
		c.buffer = data[written:]
		if err := c.outcome("write", c.raw.Write(c.send)); err != nil {
			return written, err
		}
	}
	return written, nil
}

func (c *conn) outcome(op string, waiting error) error {
	if waiting != nil || c.errno == 0 {
		return waiting
	}
	return &net.OpError{Op: op, Net: "tcp", Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: c.errno}
}

func (c *conn) SetReadDeadline(t time.Time) error  { c.reading.wanted = t; return nil }
func (c *conn) SetWriteDeadline(t time.Time) error { c.writing.wanted = t; return nil }
func (c *conn) SetDeadline(t time.Time) error      { c.reading.wanted, c.writing.wanted = t, t; return nil }

// deadline moves its timer only when it must. The server sets three deadlines for each request.
type deadline struct {
	wanted, armed time.Time
	set           func(time.Time) error
}

func (d *deadline) apply() {
	if spare := d.armed.Sub(d.wanted); spare >= 0 && spare <= slack {
		return
	}
	if d.armed = d.wanted; !d.wanted.IsZero() {
		d.armed = d.wanted.Add(slack)
	}
	_ = d.set(d.armed) // fails only on a closed connection, which the next call reports
}
