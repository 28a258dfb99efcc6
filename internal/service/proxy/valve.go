package proxy

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Link is the place on the way to or from a part at which faults change the traffic.
type Link struct {
	Requests, Replies *Valve

	connections atomic.Int64
}

// NewLink returns a link with no tamper.
func NewLink() *Link { return &Link{Requests: new(Valve), Replies: new(Valve)} }

// Connections returns how many connections have ever been accepted for the link.
func (l *Link) Connections() int64 { return l.connections.Load() }

// Chunk is bytes that came in on one connection.
type Chunk struct {
	Data    []byte
	Arrived time.Time
	First   bool // of its connection and direction
	// Asked is, for a reply, the start of the latest request chunk on its connection.
	// It is nil if that request passed while no tamper was in effect.
	Asked []byte
}

// Tamper returns the bytes of a chunk to forward, or nil to drop the chunk. It may block, which delays the chunk.
// Many connections call it at once. It must not write to the chunk's bytes.
type Tamper func(Chunk) []byte

// Valve is one direction of a link. The zero value changes nothing.
type Valve struct {
	mu      sync.Mutex
	tampers atomic.Pointer[[]*activeTamper] // replaced whole, so that a connection takes no lock
	set     *activeTamper                   // the one that Set gave
}

type activeTamper struct {
	apply   Tamper
	removed chan struct{}
}

// Add applies tamper to the traffic, along with any other tampers, until remove is called.
// Removing a tamper resets the connections on which it dropped a chunk.
func (v *Valve) Add(tamper Tamper) (remove func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	added := v.replace(nil, tamper)
	return func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.replace(added, nil)
	}
}

// Set replaces the tamper from the last call of Set; nil removes it. Tampers from Add are not affected.
func (v *Valve) Set(tamper Tamper) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.set = v.replace(v.set, tamper)
}

func (v *Valve) replace(old *activeTamper, next Tamper) (added *activeTamper) {
	tampers := slices.Clone(v.current())
	if i := slices.Index(tampers, old); i >= 0 {
		tampers = slices.Delete(tampers, i, i+1)
		defer close(old.removed) // last, so that a client that connects again does not meet it
	}
	if next != nil {
		added = &activeTamper{next, make(chan struct{})}
		tampers = append(tampers, added)
	}
	v.tampers.Store(&tampers)
	return added
}

func (v *Valve) current() []*activeTamper {
	if tampers := v.tampers.Load(); tampers != nil {
		return *tampers
	}
	return nil
}

// valves are those that one direction of a connection passes.
type valves []*Valve

func (vs valves) tampered() bool {
	return slices.ContainsFunc(vs, func(v *Valve) bool { return len(v.current()) > 0 })
}

// pass gives every tamper the chunk as it arrived, so that each fault can confirm its own effect. A drop takes priority
// over a change, and a change over no change.
func (vs valves) pass(chunk Chunk) (passed []byte, droppedBy []*activeTamper) {
	passed = chunk.Data
	for _, valve := range vs {
		for _, tamper := range valve.current() {
			select {
			case <-tamper.removed: // while an earlier one held the chunk
				continue
			default:
			}
			if data := tamper.apply(chunk); data == nil {
				droppedBy = append(droppedBy, tamper)
			} else if !bytes.Equal(data, chunk.Data) {
				passed = data
			}
		}
	}
	if droppedBy != nil {
		return nil, droppedBy
	}
	return passed, nil
}
