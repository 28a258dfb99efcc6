package guard

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"

	"seckillctl/internal/settings"
)

const (
	subscriberBits = 64 // one IPv6 subscriber can use any address of a /64
	mappedBits     = 96 // what precedes the IPv4 address in ::ffff:a.b.c.d
)

// clientAddress is the first address, from the right, that is not a trusted proxy. The client can forge the entries to
// the left of it.
func clientAddress(c Caller, proxies networks) netip.Addr {
	address := plain(c.Peer)
	for _, line := range slices.Backward(c.ForwardedFor) {
		for len(line) > 0 {
			if !proxies.contain(address) {
				return address
			}
			comma := bytes.LastIndexByte(line, ',')
			entry := bytes.TrimSpace(line[comma+1:])
			line = line[:max(comma, 0)]
			if len(entry) == 0 {
				continue
			}
			hop, ok := parseHop(string(entry))
			if !ok {
				return address // skipping it would reach entries that the client wrote
			}
			address = plain(hop)
		}
	}
	return address
}

func parseHop(text string) (netip.Addr, bool) {
	if address, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return address, true
	}
	withPort, err := netip.ParseAddrPort(text)
	return withPort.Addr(), err == nil
}

func plain(address netip.Addr) netip.Addr { return address.Unmap().WithZone("") }

func addressKey(address netip.Addr) string {
	if address.Is6() {
		return netip.PrefixFrom(address, subscriberBits).Masked().String()
	}
	return address.String()
}

// networks costs one look-up for each prefix length in use, however long the list.
type networks struct {
	prefixes map[netip.Prefix]bool
	lengths  []int
}

func newNetworks(list []string) networks {
	n := networks{prefixes: map[netip.Prefix]bool{}}
	for _, text := range list {
		prefix, err := settings.ParseNetwork(text)
		if err != nil {
			continue // validation has reported it
		}
		if prefix.Addr().Is4In6() && prefix.Bits() >= mappedBits {
			prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappedBits)
		}
		n.prefixes[prefix.Masked()] = true
		if !slices.Contains(n.lengths, prefix.Bits()) {
			n.lengths = append(n.lengths, prefix.Bits())
		}
	}
	return n
}

func (n networks) contain(address netip.Addr) bool {
	for _, bits := range n.lengths {
		if prefix, err := address.Prefix(bits); err == nil && n.prefixes[prefix] {
			return true
		}
	}
	return false
}
