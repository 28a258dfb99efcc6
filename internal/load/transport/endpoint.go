package transport

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// answerWithin is how long an address of a host name has to take a connection. It allows for one lost packet.
const answerWithin = 2 * time.Second

// Endpoint is one address of a target.
type Endpoint struct {
	Host     string // for the Host header
	Address  string
	TLS      *tls.Config // nil for plain HTTP
	Protocol Protocol
	Streams  int // on one HTTP/2 connection; 0 for DefaultStreams

	// AnyAddress says that the user allowed this host. Otherwise only loopback is dialled, whatever a name resolves to.
	AnyAddress bool

	chosen netip.AddrPort // one of the addresses of a name that has several
}

// NewEndpoint is for plain HTTP/1.1 on loopback, until its fields say otherwise.
func NewEndpoint(host, address string) Endpoint {
	return Endpoint{Host: host, Address: address, Protocol: HTTP1}
}

// IsLoopback looks no name up: one that resolves to loopback now may not when it is dialled.
func IsLoopback(host string) bool {
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}

// IsSecure reports whether a browser would send a Secure cookie there.
func (e *Endpoint) IsSecure() bool {
	if e.TLS != nil || !e.AnyAddress {
		return true
	}
	host, _, _ := net.SplitHostPort(e.Address)
	return IsLoopback(host)
}

func (e *Endpoint) isSameServer(other *Endpoint) bool {
	return e.Address == other.Address && (e.TLS == nil) == (other.TLS == nil)
}

// answering has an endpoint for each address of the name that takes a connection, if the name has several.
func (e Endpoint) answering(ctx context.Context) []Endpoint {
	addresses := e.lookUp(ctx)
	if len(addresses) < 2 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	each := make([]Endpoint, len(addresses))
	var trying sync.WaitGroup
	for i, address := range addresses {
		trying.Go(func() {
			if conn, err := e.dialAt(ctx, address.String()); err == nil {
				_ = conn.Close()
				each[i] = e
				each[i].chosen = address
			}
		})
	}
	trying.Wait()
	return slices.DeleteFunc(each, func(e Endpoint) bool { return !e.chosen.IsValid() })
}

// lookUp returns nothing if it fails. The dial that follows reports that.
func (e Endpoint) lookUp(ctx context.Context) (addresses []netip.AddrPort) {
	name, service, _ := net.SplitHostPort(e.Address)
	port, _ := net.DefaultResolver.LookupPort(ctx, "tcp", service)
	found, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	for _, address := range found {
		addresses = append(addresses, netip.AddrPortFrom(address.Unmap(), uint16(port)))
	}
	slices.SortFunc(addresses, netip.AddrPort.Compare)
	return slices.Compact(addresses)
}

// dial keeps to the chosen address for as long as the name has it. A restarted instance may come back at another.
func (e Endpoint) dial(ctx context.Context) (net.Conn, error) {
	if e.chosen.IsValid() && slices.Contains(e.lookUp(ctx), e.chosen) {
		return e.dialAt(ctx, e.chosen.String())
	}
	return e.dialAt(ctx, e.Address)
}

func (e Endpoint) dialAt(ctx context.Context, address string) (net.Conn, error) {
	return (&net.Dialer{Control: e.permit}).DialContext(ctx, "tcp", address)
}

// permit sees each resolved address before anything is sent to it.
func (e Endpoint) permit(_, address string, _ syscall.RawConn) error {
	if resolved, _ := netip.ParseAddrPort(address); e.AnyAddress || resolved.Addr().IsLoopback() {
		return nil
	}
	name, _, _ := net.SplitHostPort(e.Address)
	return fmt.Errorf("%s is not a loopback address; if it is yours to load, add --allow-host %s", address, name)
}
