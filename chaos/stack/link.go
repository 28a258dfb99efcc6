package stack

import (
	"bytes"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
)

// Link is the proxy between the server and a node, at which faults change the traffic. The audit does not use it.
type Link struct {
	Requests, Replies *Valve

	address string
	proxy   *toxiproxy.Proxy
}

// Chunk is bytes that came in on one connection.
type Chunk struct {
	Data    []byte
	Arrived time.Time
	First   bool // of its connection
}

// Tamper returns the bytes of a chunk to forward, or nil to drop the chunk. It may block, which delays the chunk.
type Tamper func(Chunk) []byte

// Valve is one direction of a link. It is a Toxiproxy toxic that is never removed, because adding or removing a toxic
// under load stalls every connection of the proxy.
type Valve struct {
	mu      sync.Mutex
	tampers atomic.Pointer[[]*Tamper] // replaced whole, so that a connection takes no lock
	set     *Tamper                   // the one that Set gave
}

const valveToxic = "valve"

func init() { toxics.Register(valveToxic, new(Valve)) }

// Add applies tamper to the traffic, along with any other tampers, until remove is called.
func (v *Valve) Add(tamper Tamper) (remove func()) {
	change := func(old, next *Tamper) {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.replace(old, next)
	}
	change(nil, &tamper)
	return func() { change(&tamper, nil) }
}

// Set replaces the tamper from the last call of Set; nil removes it. Tampers from Add are not affected.
func (v *Valve) Set(tamper Tamper) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.replace(v.set, &tamper)
	v.set = &tamper
}

func (v *Valve) replace(old, next *Tamper) {
	tampers := slices.DeleteFunc(slices.Clone(v.current()), func(tamper *Tamper) bool { return tamper == old })
	if next != nil && *next != nil {
		tampers = append(tampers, next)
	}
	v.tampers.Store(&tampers)
}

func (v *Valve) current() []*Tamper {
	if tampers := v.tampers.Load(); tampers != nil {
		return *tampers
	}
	return nil
}

// pass gives every tamper the chunk as it arrived, so that each fault can confirm its own effect. A drop takes priority
// over a change, and a change over no change.
func (v *Valve) pass(chunk Chunk) []byte {
	passed := chunk.Data
	for _, tamper := range v.current() {
		if data := (*tamper)(chunk); passed != nil && !bytes.Equal(data, chunk.Data) {
			passed = data
		}
	}
	return passed
}

// GetBufferSize lets chunks queue behind one that is held, so that delays do not add up.
func (*Valve) GetBufferSize() int { return 1024 }

// Pipe carries one connection.
func (v *Valve) Pipe(stub *toxics.ToxicStub) {
	for first, gap := true, false; ; first = false {
		select {
		case <-stub.Interrupt:
			return
		case chunk := <-stub.Input:
			if chunk == nil {
				stub.Close()
				return
			}
			chunk.Data = v.pass(Chunk{chunk.Data, chunk.Timestamp, first})
			// After a dropped chunk, drop the rest too: the client would take it for the reply to another request.
			if gap = gap || chunk.Data == nil; !gap {
				stub.Output <- chunk
			}
		}
	}
}

// route returns the address at which the server is to reach a node: that of its link, if the run needs links.
func (s *Stack) route(node *Node) (string, error) {
	if !s.options.Links {
		return node.Address, nil
	}
	if node.Link != nil {
		return node.Link.address, nil
	}
	port, err := s.ports.reserve()
	if err != nil {
		return "", err
	}
	link := &Link{address: net.JoinHostPort(loopback, strconv.Itoa(port))}
	link.proxy = toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()),
		node.Name, link.address, node.Address)
	for direction, valve := range map[string]**Valve{"upstream": &link.Requests, "downstream": &link.Replies} {
		toxic, err := link.proxy.Toxics.AddToxicJson(
			strings.NewReader(fmt.Sprintf(`{"type":%q,"stream":%q}`, valveToxic, direction)))
		if err != nil {
			return "", err
		}
		*valve = toxic.Toxic.(*Valve)
	}
	if err := link.proxy.Start(); err != nil {
		return "", fmt.Errorf("cannot start the proxy to %s: %w", node.Name, err)
	}
	node.Link = link
	return link.address, nil
}
