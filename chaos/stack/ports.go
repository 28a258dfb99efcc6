package stack

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

const (
	loopback = "127.0.0.1"

	// These are below the ephemeral ports, because an outgoing connection could otherwise take a killed node's port.
	firstPort, portCount = 12_000, 10_000
	clusterBusOffset     = 10_000
)

// ports reserves each TCP port by holding a UDP socket with the same number. Other rehearsals on this machine then
// leave the port alone, even before its node starts and while the node is down.
type ports struct {
	mu   sync.Mutex
	held []net.PacketConn
}

func (p *ports) reserve() (int, error) {
	const tries = 200
	for range tries {
		port := firstPort + rand.IntN(portCount)
		marker, err := net.ListenPacket("udp", net.JoinHostPort(loopback, strconv.Itoa(port)))
		if err != nil {
			continue
		}
		if !isFree(port) || !isFree(port+clusterBusOffset) {
			_ = marker.Close()
			continue
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.held = append(p.held, marker)
		return port, nil
	}
	return 0, errors.New("found no free loopback port between 12000 and 22000")
}

func isFree(port int) bool {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
	return err == nil && listener.Close() == nil
}

func (p *ports) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, marker := range p.held {
		_ = marker.Close()
	}
}
