package transport

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"
)

// returnHome is how long a connection stays with another server before it tries its own again.
const returnHome = time.Second

// Conn carries one request at a time, and connects again when it breaks. Only Abort may be called concurrently.
type Conn struct {
	inbox

	pool      Pool
	number    int      // in the pool
	current   int      // the position of its server in the pool
	streams   []stream // by server; kept so that connecting again reuses their buffers
	connected time.Time

	mu    sync.Mutex
	open  stream // nil while there is no connection
	aside *Conn  // to the last other server that a redirect led to
}

// Use moves the connection to another pool, and closes it.
func (c *Conn) Use(pool Pool) {
	c.Close()
	c.pool, c.current, c.streams = pool, 0, make([]stream, len(pool))
}

// Host is the Host header for the open connection.
func (c *Conn) Host() string { return c.pool[c.current].Host }

// Endpoint is the server of the open connection. It must not be changed.
func (c *Conn) Endpoint() *Endpoint { return &c.pool[c.current].Endpoint }

// Open makes sure of a live connection. While its own server is down it uses another, as a load balancer would.
func (c *Conn) Open(ctx context.Context, now time.Time, timeout time.Duration) error {
	home := c.number % len(c.pool)
	if c.open != nil {
		awayTooLong := c.current != home && now.Sub(c.connected) > returnHome
		if !awayTooLong && c.open.usable(now, timeout) {
			return nil
		}
		c.Close()
	}
	var err error
	for i := range c.pool {
		c.current = (home + i) % len(c.pool)
		if err = c.connect(ctx, timeout); err == nil {
			return nil
		}
	}
	return err
}

func (c *Conn) connect(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if c.streams[c.current] == nil {
		c.streams[c.current] = c.pool[c.current].newStream()
	}
	if err := c.streams[c.current].connect(ctx); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open, c.connected = c.streams[c.current], time.Now()
	return nil
}

// Exchange sends the request on the open connection, once, and reads its reply into Reply. It returns the time at
// which it ended. The error is a *BadReply if any bytes came.
func (c *Conn) Exchange(request []byte, deadline time.Time) (time.Time, error) {
	return c.open.exchange(request, &c.inbox, deadline)
}

// HoldFor makes the next Exchange call gate just before its request is complete, if the protocol can do that.
func (c *Conn) HoldFor(gate func()) (can bool) {
	stream, can := c.open.(holder)
	if can {
		stream.holdFor(gate)
	}
	return can
}

// ExchangeAt is Open and Exchange for a request that follows a redirect, perhaps to another server.
func (c *Conn) ExchangeAt(ctx context.Context, to Endpoint, request []byte, deadline time.Time) (time.Time, error) {
	via, now := c, time.Now()
	if !c.Endpoint().isSameServer(&to) {
		if c.aside == nil || !c.aside.Endpoint().isSameServer(&to) {
			c.replaceAside(NewPool([]Endpoint{to}).NewConn(0))
		}
		via = c.aside
	}
	if !now.Before(deadline) {
		return now, os.ErrDeadlineExceeded
	}
	if err := cmp.Or(ctx.Err(), via.Open(ctx, now, deadline.Sub(now))); err != nil {
		return time.Now(), err
	}
	ended, err := via.open.exchange(request, &c.inbox, deadline)
	if errors.Is(err, ErrRefused) { // which says nothing of the request that led here
		err = errors.New("the server refused to follow its redirect")
	}
	return ended, err
}

func (c *Conn) replaceAside(aside *Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.aside != nil {
		c.aside.Close()
	}
	c.aside = aside
}

// Abort makes an exchange that is under way fail at once.
func (c *Conn) Abort() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open != nil {
		c.open.close()
	}
	if c.aside != nil {
		c.aside.Abort()
	}
}

// Close drops the connection. Open may be called again.
func (c *Conn) Close() {
	c.Abort()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open, c.aside = nil, nil
}
