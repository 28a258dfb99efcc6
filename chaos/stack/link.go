package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/part"
	"seckillctl/internal/service/proxy"
)

type (
	// Link is the connections to a node, or from a part, at which faults change the traffic. The audit does not use it.
	Link = proxy.Link
	// Valve is one direction of a link.
	Valve = proxy.Valve
	// Chunk is bytes that came in on one connection.
	Chunk = proxy.Chunk
	// Tamper returns the bytes of a chunk to forward, or nil to drop the chunk. It may block, which delays the chunk.
	Tamper = proxy.Tamper
	// Locator gives the URL of a part, as reached at the address of its node or of a link to it.
	Locator func(address string) string
)

// Observers returns the observer of a new connection to a part. from is nil where the callers share a fixed proxy.
type Observers func(from, to *Part) proxy.Observer

const (
	// theMaster is the address of a route that follows the master of a Redis with sentinels.
	theMaster = "master"
	// mostRoutes bounds the listeners of one part, whatever addresses a Redis announces.
	mostRoutes = 2000
)

// route is one way to an address of a part.
type route struct {
	to     string
	caller *Part  // nil if all callers share it
	host   string // on which its proxy listens
	direct bool   // no fault applies to it
}

// Links are those that lead to the part, and those that it makes itself.
func (p *Part) Links() []*Link {
	links := []*Link{p.outgoing}
	for _, node := range p.nodes {
		links = append(links, node.Link)
	}
	return links
}

// Protocol is what the part speaks. The proxy may not know it.
func (p *Part) Protocol() proxy.Protocol {
	if p.Is == part.Streams {
		return proxy.Redis
	}
	return proxy.Protocol(p.Is)
}

// WasReached reports whether any connection has come to the part through a proxy.
func (p *Part) WasReached() bool {
	return slices.ContainsFunc(p.nodes, func(node *Node) bool { return node.Link.Connections() > 0 })
}

// IgnoredBy returns the parts that were given this part's address, and have never used it.
func (p *Part) IgnoredBy() (names []string) {
	for _, caller := range p.stack.members {
		if _, called := p.callers.Load(caller); !called && p.Proxy == "" && slices.Contains(caller.Given, p.Name) {
			names = append(names, caller.Name)
		}
	}
	return names
}

// locationFor returns where a caller reaches the part: through proxies, if the stack has links.
func (p *Part) locationFor(caller *Part) (at part.Location, err error) {
	if at = p.location; !p.stack.options.Links || p.nodes == nil {
		return at, nil
	}
	if p.Proxy != "" {
		caller = nil
	}
	through := func(address string) string {
		proxied, failure := p.open(route{to: address, caller: caller, host: loopback}, "0")
		err = cmp.Or(err, failure)
		return proxied
	}
	at.Address, at.Addresses = through(p.front()), nil
	for _, address := range p.location.Addresses {
		at.Addresses = append(at.Addresses, through(address))
	}
	return at, err
}

// front is what a client that takes one address is led to.
func (p *Part) front() string {
	if p.location.Topology == part.Sentinel {
		return theMaster
	}
	return p.location.Address
}

// followForCommands gives commands and probes one address that follows the master, and that no fault applies to.
func (p *Part) followForCommands() (err error) {
	if p.front() == theMaster {
		p.location.Address, err = p.open(route{to: theMaster, host: loopback, direct: true}, "0")
	}
	return err
}

// openFixedProxy must come before any other route to the part.
func (p *Part) openFixedProxy() error {
	if p.Proxy == "" {
		return nil
	}
	r := route{to: p.front(), host: loopback}
	if _, err := p.openAt(r, p.Proxy); err != nil {
		return fmt.Errorf("the proxy to %s cannot listen on %s: %w; "+
			"stop the program that uses this port, or choose another in parts.%[1]s.proxy", p.Name, p.Proxy, err)
	}
	return nil
}

func (p *Part) open(r route, port string) (address string, _ error) {
	return p.openAt(r, net.JoinHostPort(r.host, port))
}

// openAt returns the address of a route's proxy, which it starts at listenAt unless the route has one.
func (p *Part) openAt(r route, listenAt string) (address string, _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if listener := p.routes[r]; listener != nil {
		return listener.Address(), nil
	}
	if p.routes == nil || len(p.routes) >= mostRoutes {
		return "", errors.New("no more proxies can be started for " + p.Name)
	}
	var master atomic.Pointer[string]
	way := proxy.Route{To: func(from netip.Addr) (proxy.Destination, error) {
		if r.to == theMaster {
			return p.destination(r, *master.Load(), from)
		}
		return p.destination(r, r.to, from)
	}}
	if r.to == theMaster {
		first, err := p.masterAddress(p.stack.running)
		if err != nil {
			return "", err
		}
		master.Store(&first)
	} else if p.Is == part.Redis && (p.Start == "" || p.Start.IsReplicated()) {
		// It may tell its clients to connect elsewhere.
		way.Readdress = func(announced string) string {
			proxied, _ := p.open(route{to: announced, caller: r.caller, host: r.host}, "0")
			return cmp.Or(proxied, announced)
		}
	}
	listener, err := proxy.Listen(listenAt, way)
	if err != nil {
		return "", err
	}
	if p.routes[r] = listener; r.to == theMaster {
		go p.followMaster(p.stack.running, &master, listener)
	}
	return listener.Address(), nil
}

// destination finds the links that a connection belongs to. A sentinel may announce a node of another part.
func (p *Part) destination(r route, address string, from netip.Addr) (_ proxy.Destination, err error) {
	called, caller := p.stack.nodeAt(address), r.caller
	if r.host != loopback {
		if caller, err = p.stack.compose.caller(from); err != nil {
			return proxy.Destination{}, err
		}
	}
	if called == nil && p.Service != "" {
		var owner *Part
		if address, owner, err = p.stack.compose.resolve(address); err != nil {
			return proxy.Destination{}, err
		}
		called = cmp.Or(owner, p).Node()
	}
	to := proxy.Destination{Address: address}
	if r.direct {
		return to, nil
	}
	if to.Links = []*Link{cmp.Or(called, p.Node()).Link}; caller != nil {
		to.Links = append(to.Links, caller.outgoing)
		p.callers.Store(caller, true)
	}
	if observers := p.stack.options.Observers; observers != nil {
		to.Protocol, to.Observer = p.Protocol(), observers(caller, p)
	}
	return to, nil
}

// followMaster resets the connections to a former master, as a cloud's Redis does.
func (p *Part) followMaster(ctx context.Context, address *atomic.Pointer[string], listener *proxy.Listener) {
	const every = 100 * time.Millisecond
	for pause := time.Duration(0); wait.Sleep(ctx, pause); pause = every {
		if master, err := p.masterAddress(ctx); err == nil && *address.Swap(&master) != master {
			listener.Disconnect()
		}
	}
}

func (s *Stack) nodeAt(address string) *Node {
	nodes := s.Nodes()
	if at := slices.IndexFunc(nodes, func(node *Node) bool { return node.Address == address }); at >= 0 {
		return nodes[at]
	}
	return nil
}
