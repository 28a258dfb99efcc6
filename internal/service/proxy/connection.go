package proxy

import (
	"bytes"
	"context"
	"net"
	"sync"
	"sync/atomic"
)

// askedBytes is how much of a request is kept: enough for its verb after a driver's comment.
const askedBytes = 256

// connection joins a client to a server.
type connection struct {
	client            *net.TCPConn
	requests, replies stream
	asked             atomic.Pointer[[]byte]

	ctx    context.Context // done once the connection has ended
	cancel context.CancelFunc

	mu      sync.Mutex
	sockets []*net.TCPConn
}

func newConnection(client *net.TCPConn) *connection {
	c := &connection{client: client, sockets: []*net.TCPConn{client}}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// serve returns when both directions have ended.
func (c *connection) serve(route Route) {
	destination, err := route.To(c.client.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap())
	if err != nil {
		c.reset()
		return
	}
	for _, link := range destination.Links {
		link.connections.Add(1)
		c.requests.valves = append(c.requests.valves, link.Requests)
		c.replies.valves = append(c.replies.valves, link.Replies)
	}
	server, err := c.dial(destination.Address)
	if err != nil {
		c.reset()
		return
	}
	c.requests.onward = func(data []byte) []byte {
		c.noteRequest(data)
		return data
	}
	c.replies.asked = &c.asked
	if route.Readdress != nil {
		host, _, _ := net.SplitHostPort(destination.Address) // the dial has checked it
		redis := newRedisSession(route.Readdress, host)
		c.requests.onward = func(data []byte) []byte {
			c.noteRequest(data)
			redis.request(data)
			return data
		}
		c.replies.onward, c.replies.rest = redis.reply, redis.rest
	}
	drain := func() {}
	if destination.Observer != nil && destination.Protocol.IsKnown() {
		drain = c.observe(server, readers[destination.Protocol](), destination.Observer)
	}

	var both sync.WaitGroup
	both.Go(func() { c.requests.run(c, c.client, server) })
	c.replies.run(c, server, c.client)
	both.Wait()
	drain()
	c.cancel()
	_, _ = c.client.Close(), server.Close() // they fail only after a reset
}

func (c *connection) dial(address string) (*net.TCPConn, error) {
	socket, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(c.ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	server := socket.(*net.TCPConn)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sockets = append(c.sockets, server)
	return server, c.ctx.Err()
}

// reset ends the connection on both sides at once, as a crash of the peer would.
func (c *connection) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancel()
	for _, socket := range c.sockets {
		_, _ = socket.SetLinger(0), socket.Close() // they fail only the second time
	}
}

// resetAfter resets the connection once all the tampers are removed. Its client could otherwise wait forever.
func (c *connection) resetAfter(tampers []*activeTamper) {
	for _, tamper := range tampers {
		select {
		case <-tamper.removed:
		case <-c.ctx.Done():
			return
		}
	}
	c.reset()
}

func (c *connection) noteRequest(data []byte) {
	if c.replies.valves.tampered() || c.requests.valves.tampered() {
		start := bytes.Clone(data[:min(len(data), askedBytes)])
		c.asked.Store(&start)
	} else if c.asked.Load() != nil {
		c.asked.Store(nil)
	}
}
