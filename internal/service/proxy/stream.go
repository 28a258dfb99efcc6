package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	chunkBytes = 32 << 10
	// heldBytes limits what one direction holds behind a tamper that blocks. Past it, TCP makes the sender wait.
	heldBytes = 4 << 20
	// chunkOverhead is what a held chunk costs beside its bytes, so that many tiny chunks are limited too.
	chunkOverhead = 128 + askedBytes
)

// stream is one direction of a connection. Its reader sends each chunk itself while no tamper is in effect. Otherwise
// it queues the chunk for a second goroutine and reads on, so that each chunk has its true time of arrival.
type stream struct {
	valves valves
	to     *net.TCPConn
	onward func([]byte) []byte     // if set, it sees what has passed the valves, and returns what to send
	rest   func() []byte           // if set, it returns what onward has kept back
	asked  *atomic.Pointer[[]byte] // nil for requests
	tap    *tap                    // if set, all that is sent goes through it
	abort  func()                  // if set, it takes the place of a reset after the sender's error

	// While busy is set, only the second goroutine may send, or touch gap.
	busy   atomic.Bool
	gap    bool        // a chunk was dropped
	broken atomic.Bool // the receiver is gone

	mu      sync.Mutex
	changed sync.Cond
	queue   []Chunk
	held    int
}

// run carries the bytes, and then passes on the way in which they ended.
func (s *stream) run(c *connection, from, to *net.TCPConn) {
	s.to, s.changed.L = to, &s.mu
	defer context.AfterFunc(c.ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed.Broadcast()
	})()
	err := s.read(c, from)
	s.mu.Lock()
	for s.busy.Load() && c.ctx.Err() == nil {
		s.changed.Wait()
	}
	s.mu.Unlock()
	if s.rest != nil {
		s.send(s.rest())
	}
	if s.tap != nil {
		s.tap.flush()
	}
	switch {
	case err == nil: // The receiver is gone. The other direction ends by itself, after the bytes that it holds.
	case errors.Is(err, io.EOF):
		_ = to.CloseWrite() // the other direction notices a receiver that is gone
	case s.abort != nil:
		s.abort()
	default:
		c.reset()
	}
}

// read returns the sender's error, or nil if the receiver is gone.
func (s *stream) read(c *connection, from *net.TCPConn) error {
	buffer := make([]byte, chunkBytes)
	for first := true; !s.broken.Load(); first = false {
		n, err := from.Read(buffer)
		if err != nil {
			return err
		}
		if !s.busy.Load() && !s.valves.tampered() {
			s.forward(buffer[:n])
			continue
		}
		chunk := Chunk{Data: bytes.Clone(buffer[:n]), Arrived: time.Now(), First: first}
		if s.asked != nil {
			if asked := s.asked.Load(); asked != nil {
				chunk.Asked = *asked
			}
		}
		s.hold(c, chunk)
	}
	return nil
}

// forward sends nothing after a dropped chunk, since the client would take it for the reply to another request.
func (s *stream) forward(data []byte) {
	if s.gap {
		return
	}
	if s.onward != nil {
		data = s.onward(data)
	}
	s.send(data)
}

func (s *stream) send(data []byte) {
	if len(data) == 0 {
		return
	}
	if s.tap != nil {
		s.tap.feed(data)
	} else {
		s.write(data)
	}
}

func (s *stream) write(data []byte) (ok bool) {
	_, err := s.to.Write(data)
	if err != nil {
		s.broken.Store(true)
	}
	return err == nil
}

func (s *stream) hold(c *connection, chunk Chunk) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, chunk)
	s.held += len(chunk.Data) + chunkOverhead
	if !s.busy.Swap(true) {
		go s.deliver(c)
	}
	for s.held > heldBytes && c.ctx.Err() == nil {
		s.changed.Wait()
	}
}

// deliver passes the queued chunks through the valves, until none is left.
func (s *stream) deliver(c *connection) {
	for chunk, ok := s.next(c); ok; chunk, ok = s.next(c) {
		data, droppedBy := s.valves.pass(chunk)
		if droppedBy != nil && !s.gap {
			s.gap = true
			go c.resetAfter(droppedBy)
		}
		s.forward(data)
	}
}

func (s *stream) next(c *connection) (chunk Chunk, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Broadcast()
	if len(s.queue) == 0 || c.ctx.Err() != nil {
		s.queue, s.held = nil, 0
		s.busy.Store(false)
		return Chunk{}, false
	}
	chunk, s.queue[0] = s.queue[0], Chunk{}
	s.queue = s.queue[1:]
	s.held -= len(chunk.Data) + chunkOverhead
	return chunk, true
}
