// Package fastconn makes the connections of an HTTP server cheaper for many small requests.
package fastconn

import (
	"net"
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
	raw, err := rawsock.NewConn(tcp)
	return &conn{Conn: raw, reading: deadline{set: tcp.SetReadDeadline}, writing: deadline{set: tcp.SetWriteDeadline}}, err
}

type conn struct {
	*rawsock.Conn
	reading, writing deadline
	shortcut         *shortcut // may be nil
}

func (c *conn) Read(into []byte) (int, error) {
	if c.shortcut != nil && c.shortcut.idle {
		return c.shortcut.read(into)
	}
	c.reading.apply()
	return c.Conn.Read(into)
}

func (c *conn) Write(data []byte) (int, error) {
	c.writing.apply()
	return c.Conn.Write(data)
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
