// Package wire exchanges prebuilt HTTP/1.1 requests for replies on a connection that its caller owns.
// It never sends a request twice, which every general HTTP client may do.
package wire

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// MaxBody is the largest reply that is read.
	MaxBody   = 1 << 20
	maxHeader = 16 << 10

	checkAfterIdle = 10 * time.Millisecond
	returnHome     = time.Second
	deadlineSlack  = 10 * time.Millisecond // moving the deadline for every request would cost a timer each
)

// Endpoint is one address of a target.
type Endpoint struct {
	Host    string // for the Host header
	Address string
	TLS     *tls.Config // nil for plain HTTP
}

// Conn is one connection, dialled again when it breaks. Only Abort may be called concurrently.
type Conn struct {
	Reply fasthttp.Response // of the last exchange

	endpoints     []Endpoint
	home, current int
	reader        *bufio.Reader
	socket        *socket
	writer        io.Writer
	dialled, used time.Time
	deadline      time.Time

	mu   sync.Mutex
	conn net.Conn
}

// NewConn makes the n-th connection of a pool, which spreads evenly over the endpoints.
func NewConn(endpoints []Endpoint, n int) *Conn {
	return &Conn{endpoints: endpoints, home: n % len(endpoints), reader: bufio.NewReaderSize(nil, maxHeader)}
}

// Host is the Host header for the open connection.
func (c *Conn) Host() string { return c.endpoints[c.current].Host }

// Open makes sure of a live connection. While its own endpoint is down it borrows another, as a load balancer would.
func (c *Conn) Open(ctx context.Context, now time.Time, timeout time.Duration) error {
	if c.conn != nil {
		strayed := c.current != c.home && now.Sub(c.dialled) > returnHome
		if !strayed && (now.Sub(c.used) < checkAfterIdle || c.stillOpen()) {
			return nil
		}
		c.Close()
	}
	var err error
	for i := range c.endpoints {
		c.current = (c.home + i) % len(c.endpoints)
		if err = c.dial(ctx, timeout); err == nil {
			return nil
		}
	}
	return err
}

func (c *Conn) dial(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	endpoint := c.endpoints[c.current]
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", endpoint.Address)
	if err != nil {
		return err
	}
	if c.socket, err = newSocket(conn.(*net.TCPConn)); err != nil {
		return errors.Join(err, conn.Close())
	}
	var stream io.ReadWriter = c.socket
	if endpoint.TLS != nil {
		secure := tls.Client(conn, endpoint.TLS)
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return err
		}
		conn, stream = secure, secure
	}
	c.reader.Reset(stream)
	c.writer = stream
	c.dialled, c.deadline = time.Now(), time.Time{}
	c.used = c.dialled
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn = conn
	return nil
}

// stillOpen looks for a close that came while the connection was idle. Writing first would make an innocent
// idle timeout look like a target that read the request and hung up.
func (c *Conn) stillOpen() bool {
	if c.socket.isQuiet() {
		return true
	}
	// What waits may be a TLS session ticket, which a read consumes and then times out.
	c.deadline = time.Time{}
	_ = c.conn.SetDeadline(time.Now().Add(time.Millisecond))
	_, err := c.reader.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded) && c.socket.isQuiet()
}

// Exchange writes the request on the open connection, once, and reads its reply into Reply. It returns when it ended.
func (c *Conn) Exchange(request []byte, deadline time.Time) (time.Time, error) {
	if spare := c.deadline.Sub(deadline); spare < 0 || spare > deadlineSlack {
		c.deadline = deadline.Add(deadlineSlack)
		_ = c.conn.SetDeadline(c.deadline) // fails only on a closed connection, which the write reports
	}
	_, err := c.writer.Write(request)
	if err == nil {
		err = c.Reply.ReadLimitBody(c.reader, MaxBody)
	}
	c.used = c.dialled.Add(time.Since(c.dialled)) // time.Now would read the wall clock too
	if err != nil && c.used.After(deadline) {
		err = os.ErrDeadlineExceeded // fasthttp does not always keep the cause
	}
	if err != nil || c.Reply.ConnectionClose() || c.reader.Buffered() > 0 {
		c.Close()
	}
	return c.used, err
}

// Abort makes an exchange that is under way fail at once.
func (c *Conn) Abort() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn != nil {
		_ = c.conn.Close()
	}
}

// Close drops the connection. Open may be called again.
func (c *Conn) Close() {
	c.Abort()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn = nil
}
