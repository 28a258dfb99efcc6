// Package proxy carries TCP connections from a service to its stores, so that faults can delay, change or drop the
// bytes. Without a fault it only copies them.
package proxy

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"
)

const (
	dialTimeout = 10 * time.Second
	acceptPause = 20 * time.Millisecond
)

// Destination is where a connection goes. It passes the valves of all the links.
type Destination struct {
	Address string
	Links   []*Link
	// Observer, if set, sees the calls that pass the valves, as they are read in this Protocol.
	Observer Observer
	Protocol Protocol
}

// Route says what a listener does with its connections. Many connections call its functions at once.
type Route struct {
	// To is asked for each new connection. After an error or a failed dial, the client's connection is reset.
	To func(from netip.Addr) (Destination, error)
	// Readdress, if set, says that the route speaks Redis. Its result replaces each node address in a reply.
	Readdress func(hostPort string) string
}

// Listener is one address of the proxy.
type Listener struct {
	socket  *net.TCPListener
	route   Route
	stopped chan struct{} // closed once nothing more is accepted

	mu   sync.Mutex
	open map[*connection]struct{}
}

// Listen serves a route until Close is called. The port of the address may be 0.
func Listen(address string, route Route) (*Listener, error) {
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	l := &Listener{
		socket: socket.(*net.TCPListener), route: route,
		stopped: make(chan struct{}), open: map[*connection]struct{}{},
	}
	go l.accept()
	return l, nil
}

// Address returns the host and port at which clients connect.
func (l *Listener) Address() string { return l.socket.Addr().String() }

// Disconnect resets the open connections, and keeps listening.
func (l *Listener) Disconnect() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.open {
		c.reset()
	}
}

// Close stops listening and resets the open connections. It does not wait for a tamper that blocks.
func (l *Listener) Close() {
	_ = l.socket.Close() // fails only the second time
	<-l.stopped
	l.Disconnect()
}

func (l *Listener) accept() {
	defer close(l.stopped)
	for {
		client, err := l.socket.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // usually a lack of descriptors, which ends when other connections close
			time.Sleep(acceptPause)
			continue
		}
		// It is listed before the route is asked, so that Disconnect cannot miss one that goes to a former master.
		c := newConnection(client)
		l.mu.Lock()
		l.open[c] = struct{}{}
		l.mu.Unlock()
		go func() {
			c.serve(l.route)
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.open, c)
		}()
	}
}
