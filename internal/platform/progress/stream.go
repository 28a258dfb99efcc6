package progress

import (
	"errors"
	"io"
	"sync"
	"syscall"
	"time"
)

const (
	// writeWait keeps two streams on one terminal in order, as long as it is being read.
	writeWait = 100 * time.Millisecond
	// flushWait is how long Flush still waits for the reader after stopWaiting is closed.
	flushWait  = 2 * time.Second
	maxPending = 1 << 20
)

// Stream is stdout or stderr, written so that a reader which has gone or does not read cannot hold up a rehearsal.
type Stream struct {
	out         io.Writer
	stopWaiting <-chan struct{}

	mu        sync.Mutex
	pending   []byte
	drained   chan struct{} // nil while nothing is being written
	abandoned bool          // a Flush timed out, and the reader has not caught up since
	err       error
}

// NewStream writes to out. Until impatient is closed, Flush waits for the reader and nothing is lost.
func NewStream(out io.Writer, stopWaiting <-chan struct{}) *Stream {
	return &Stream{out: out, stopWaiting: stopWaiting}
}

// Write queues what the reader does not take at once. It waits as Flush does only if the queue is full.
func (s *Stream) Write(text []byte) (int, error) {
	s.mu.Lock()
	if len(s.pending) >= maxPending {
		s.mu.Unlock()
		_ = s.Flush() // its error is returned below
		s.mu.Lock()
	}
	if s.err != nil {
		defer s.mu.Unlock()
		return 0, s.err
	}
	if !s.abandoned {
		s.pending = append(s.pending, text...)
	}
	if s.drained != nil {
		s.mu.Unlock()
		return len(text), nil
	}
	drained := make(chan struct{})
	s.drained = drained
	s.mu.Unlock()
	go s.drain()
	awaitAtMost(drained, writeWait)
	return len(text), nil
}

func (s *Stream) drain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.pending) > 0 && s.err == nil {
		text := s.pending
		s.pending = nil
		s.mu.Unlock()
		_, err := s.out.Write(text)
		s.mu.Lock()
		// A reader may close its pipe or terminal, so that is not an error. A full disk is.
		if !errors.Is(err, syscall.EPIPE) && !errors.Is(err, syscall.EIO) {
			s.err = err
		}
	}
	close(s.drained)
	s.drained, s.abandoned = nil, false
}

// Flush waits until the reader has taken everything, or until it gives up. It returns the first error of a write.
func (s *Stream) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if drained := s.drained; drained != nil && !s.abandoned {
		s.mu.Unlock()
		select {
		case <-drained:
		case <-s.stopWaiting:
			awaitAtMost(drained, flushWait)
		}
		s.mu.Lock()
		s.abandoned = s.drained == drained
	}
	return s.err
}

func awaitAtMost(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}
