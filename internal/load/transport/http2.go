package transport

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// http2Server is the connections to one endpoint, which its streams share.
type http2Server struct {
	endpoint Endpoint
	turn     chan struct{} // one stream at a time looks for a place, so that one dial serves many
	sessions []*session
}

func newHTTP2(endpoint Endpoint) func() stream {
	server := &http2Server{endpoint: endpoint, turn: make(chan struct{}, 1)}
	return func() stream {
		h := &http2{server: server, woken: make(chan struct{}, 1), parser: bufio.NewReaderSize(nil, 2*maxHeader)}
		h.alarm = time.AfterFunc(time.Hour, func() {
			h.alarmSet.Store(false)
			h.wake()
		})
		h.alarm.Stop()
		return h
	}
}

// http2 has a place on a shared connection, and opens a new HTTP/2 stream there for each request.
type http2 struct {
	server   *http2Server
	session  *session
	woken    chan struct{}
	alarm    *time.Timer
	alarmSet atomic.Bool
	gate     func()

	alarmTime time.Time
	request   http2Request
	text      bytes.Reader
	parser    *bufio.Reader

	// The session's lock guards the rest.
	hasPlace   bool
	id         uint32 // 0 until the request has begun
	window     int64  // how much of its body may be sent
	unsent     []byte // of the body
	head, body []byte // of the reply; head is HTTP/1.1 text
	ended      bool
	err        error
}

func (h *http2) connect(ctx context.Context) error {
	server := h.server
	select {
	case server.turn <- struct{}{}:
		defer func() { <-server.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	server.sessions = slices.DeleteFunc(server.sessions, (*session).isRetired)
	for _, s := range slices.Backward(server.sessions) {
		if s.admit(h) {
			return nil
		}
	}
	s, err := dialSession(ctx, server.endpoint)
	if err != nil {
		return err
	}
	if !s.admit(h) {
		s.end(net.ErrClosed)
		return errors.New("the server accepts no HTTP/2 stream")
	}
	server.sessions = append(server.sessions, s)
	return nil
}

func (h *http2) usable(time.Time, time.Duration) bool {
	s := h.session
	s.mu.Lock()
	defer s.mu.Unlock()
	return h.hasPlace && !s.retired && s.places <= s.mostPlaces
}

func (h *http2) holdFor(gate func()) { h.gate = gate }

func (h *http2) exchange(request []byte, into *inbox, deadline time.Time) (time.Time, error) {
	s, gate := h.session, h.gate
	h.gate = nil
	h.request.translate(request, s.scheme)

	s.mu.Lock()
	h.id, h.unsent, h.head, h.body, h.ended, h.err = 0, h.request.body, h.head[:0], h.body[:0], false, nil
	repliesBefore := s.replies
	if gate == nil {
		s.send(h, 0)
	} else {
		s.hold(h)
		s.mu.Unlock()
		held := time.Now()
		gate()
		deadline = deadline.Add(time.Since(held)) // the server gets as long as over HTTP/1.1
		s.mu.Lock()
		s.release()
	}
	var now time.Time
	for !h.ended {
		s.mu.Unlock()
		h.setAlarm(deadline)
		<-h.woken
		s.mu.Lock()
		// Under the lock, it cannot be earlier than the reply. time.Now would read the wall clock too.
		if now = s.dialled.Add(time.Since(s.dialled)); !h.ended && !now.Before(deadline) {
			s.retired = s.retired || s.replies == repliesBefore // the connection may be dead
			s.finish(h, os.ErrDeadlineExceeded)
		} else if !h.ended && len(h.unsent) > 0 {
			s.send(h, 0)
		}
	}
	err := h.err
	s.mu.Unlock()

	if now.IsZero() {
		now = time.Now()
	}
	if err == nil {
		err = h.readReply(into)
	}
	return now, err
}

// setAlarm leaves an earlier alarm as it is, since moving it for every request would cost more than its rare ringing.
func (h *http2) setAlarm(deadline time.Time) {
	if !h.alarmSet.Load() || deadline.Before(h.alarmTime) {
		h.alarmTime = deadline
		h.alarmSet.Store(true)
		h.alarm.Reset(time.Until(deadline))
	}
}

func (h *http2) wake() {
	select {
	case h.woken <- struct{}{}:
	default:
	}
}

func (h *http2) readReply(into *inbox) error {
	reply := &into.Reply
	if !bytes.Equal(h.head, into.head) {
		reply.Reset()
		h.text.Reset(h.head)
		h.parser.Reset(&h.text)
		if into.head = into.head[:0]; reply.Header.Read(h.parser) != nil {
			return ErrMalformed
		}
		into.head = append(into.head, h.head...)
	}
	length := reply.Header.ContentLength()
	if length >= 0 && length != len(h.body) && reply.StatusCode() != fasthttp.StatusNotModified {
		return ErrCutShort
	}
	reply.SetBody(h.body)
	return nil
}

func (h *http2) close() {
	s := h.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if !h.hasPlace {
		return
	}
	if h.hasPlace = false; s.streams[h.id] == h {
		s.finish(h, net.ErrClosed)
	}
	if s.places--; s.places == 0 {
		s.endLocked(net.ErrClosed)
	}
}
