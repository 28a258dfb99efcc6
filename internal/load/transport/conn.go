// Package transport exchanges prebuilt HTTP/1.1 requests for replies on a connection that its caller owns.
// It never sends a request twice, which every general HTTP client may do.
package transport

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// MaxBody is the largest reply that is read.
	MaxBody   = 1 << 20
	maxHeader = 16 << 10

	returnHome    = time.Second
	deadlineSlack = 10 * time.Millisecond // moving the deadline for every request would cost a timer each
)

// Conn is one connection, dialled again when it breaks. Only Abort may be called concurrently.
type Conn struct {
	Reply fasthttp.Response // of the last exchange

	endpoints     []Endpoint
	number        int // in its pool
	current       int // position in endpoints
	source        source
	reader        *bufio.Reader
	socket        *socket
	writer        io.Writer
	dialled, used time.Time
	deadline      time.Time
	replies       int           // since it was dialled
	idle          time.Duration // before this exchange

	mu   sync.Mutex
	conn net.Conn
}

// NewConn makes the n-th connection of a pool, which spreads evenly over the endpoints.
func NewConn(endpoints []Endpoint, n int) *Conn {
	return &Conn{endpoints: endpoints, number: n, reader: bufio.NewReaderSize(nil, maxHeader)}
}

// Use replaces the endpoints, and drops the connection.
func (c *Conn) Use(endpoints []Endpoint) {
	c.Close()
	c.endpoints, c.current = endpoints, 0
}

// Host is the Host header for the open connection.
func (c *Conn) Host() string { return c.endpoints[c.current].Host }

// Open makes sure of a live connection. While its own endpoint is down it borrows another, as a load balancer would.
func (c *Conn) Open(ctx context.Context, now time.Time, timeout time.Duration) error {
	home := c.number % len(c.endpoints)
	if c.conn != nil {
		strayed := c.current != home && now.Sub(c.dialled) > returnHome
		if !strayed && c.reusable(now, timeout) {
			return nil
		}
		c.Close()
	}
	var err error
	for i := range c.endpoints {
		c.current = (home + i) % len(c.endpoints)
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
	conn, err := endpoint.dial(ctx)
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
	c.source.stream, c.source.again = stream, nil
	c.reader.Reset(&c.source)
	c.writer, c.replies = stream, 0
	c.dialled, c.deadline = time.Now(), time.Time{}
	c.used = c.dialled
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn = conn
	return nil
}

// Exchange writes the request on the open connection, once, and reads its reply into Reply. It returns when it ended.
// The error is a *BadReply if any bytes came.
func (c *Conn) Exchange(request []byte, deadline time.Time) (time.Time, error) {
	if spare := c.deadline.Sub(deadline); spare < 0 || spare > deadlineSlack {
		c.deadline = deadline.Add(deadlineSlack)
		_ = c.conn.SetDeadline(c.deadline) // fails only on a closed connection, which the write reports
	}
	c.source.begin()
	_, err := c.writer.Write(request)
	if err == nil {
		err = c.readReply()
	}
	c.used = c.dialled.Add(time.Since(c.dialled)) // time.Now would read the wall clock too
	if err == nil {
		c.noteReply()
	} else {
		err = c.explain(err, c.used.After(deadline))
		if len(c.source.came) == 0 && !c.socket.isQuiet() {
			c.noteClose(c.idle)
		}
	}
	if err != nil || c.Reply.ConnectionClose() || c.reader.Buffered()+len(c.source.again) > 0 || asksToClose(request) {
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
