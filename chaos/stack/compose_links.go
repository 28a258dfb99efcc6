package stack

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A service of a Compose file calls a store by its name and its usual port. So each store gets a network of its own, in
// which this machine has an address. The callers' /etc/hosts leads the store's names there, and the proxy listens there.

// divert returns the address on which the proxies to a part listen, or "" if it has none.
func (c *compose) divert(ctx context.Context, p *Part, all []*Part) (host string, _ error) {
	callers := slices.DeleteFunc(slices.Clone(all), func(caller *Part) bool { return !caller.Calls })
	if p.InService || len(callers) == 0 {
		return "", nil
	}
	network, machine, err := c.stack.containers.NewLinkNetwork(ctx, strings.ToLower(p.Name))
	if err != nil {
		return "", err
	}
	for _, caller := range callers {
		c.file.Divert(caller.Service, p.Service, network, machine)
	}
	return machine.String(), nil
}

// listen opens a proxy for each port. Only the first must work, since an image declares many that are not used.
func (c *compose) listen(p *Part, host string, ports []int) error {
	for i, port := range append(ports, c.file.Ports(p.Service)...) {
		if host == "" || port == 0 {
			continue
		}
		number := strconv.Itoa(port)
		if _, err := p.open(route{to: net.JoinHostPort(p.Service, number), host: host}, number); err != nil && i == 0 {
			return fmt.Errorf("its proxy cannot listen on port %d of the Compose network: %w; stop the program that "+
				"holds this port on all addresses, and use a Docker daemon that runs as root on this machine", port, err)
		}
	}
	return nil
}

// addressBook knows the service behind each address. A container may get another when it restarts.
type addressBook struct {
	mu       sync.Mutex
	services map[netip.Addr]string
	read     time.Time
}

// find returns the first address that matches. It asks Docker again if there is none, or if its answer is old.
func (c *compose) find(matches func(netip.Addr, string) bool) (address netip.Addr, service string, found bool) {
	const fresh = 200 * time.Millisecond
	book := &c.addresses
	book.mu.Lock()
	defer book.mu.Unlock()
	for _, again := range []bool{time.Since(book.read) > fresh, true} {
		if again {
			if services, err := c.stack.containers.ServiceAddresses(c.stack.running); err == nil {
				book.services, book.read = services, time.Now()
			}
		}
		for _, address := range slices.SortedFunc(maps.Keys(book.services), netip.Addr.Compare) {
			if matches(address, book.services[address]) {
				return address, book.services[address], true
			}
		}
		if again {
			break
		}
	}
	return address, "", false
}

// resolve turns an address of the Compose network into one that this machine can dial, and names its part, if any.
func (c *compose) resolve(hostPort string) (string, *Part, error) {
	host, port, _ := net.SplitHostPort(hostPort) // one that is malformed matches nothing
	named := c.file.ServiceCalled(host)
	address, service, found := c.find(func(address netip.Addr, service string) bool {
		return service == named || address.String() == host
	})
	switch {
	case found:
		return net.JoinHostPort(address.String(), port), c.partOf(service), nil
	case named != "":
		return "", nil, fmt.Errorf("the service %s is not running", named)
	}
	return hostPort, nil, nil
}

// caller returns the part that a connection comes from, if any. It refuses one from outside the project.
func (c *compose) caller(from netip.Addr) (*Part, error) {
	_, service, found := c.find(func(address netip.Addr, _ string) bool { return address == from.Unmap() })
	if !found {
		return nil, fmt.Errorf("%s is not a container of the project", from)
	}
	return c.partOf(service), nil
}

func (c *compose) partOf(service string) *Part {
	if at := slices.IndexFunc(c.stack.members, func(p *Part) bool { return p.Service == service }); at >= 0 {
		return c.stack.members[at]
	}
	return nil
}
