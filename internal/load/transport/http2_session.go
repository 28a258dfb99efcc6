package transport

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"runtime"
	"sync"
	"time"

	"seckillctl/internal/platform/rawsock"
)

const (
	// DefaultStreams is how many requests share an HTTP/2 connection, unless the server allows fewer.
	DefaultStreams = 100

	// A reply never needs its window enlarged: it is refused at half of this.
	streamWindow     = 2 * MaxBody
	connectionWindow = 1 << 30
	// maxUnwritten ends a connection whose server asks for acknowledgements and reads none.
	maxUnwritten = 64 << 20
)

// session is one HTTP/2 connection. One goroutine reads it, and another writes what the streams have left in out.
type session struct {
	conn    net.Conn
	scheme  string
	dialled time.Time
	frames  frameReader
	toWrite chan struct{}

	mu                 sync.Mutex
	out                []byte
	streams            map[uint32]*http2
	held               []*http2 // whose last frames wait for a burst
	lastID             uint32
	places, mostPlaces int
	chosenPlaces       int   // by the user; the server may allow fewer
	window             int64 // how much of all bodies may be sent
	firstWindow        int64 // of a new stream
	replies            int64
	retired            bool // it takes no new stream
	ended              bool
}

var errNotHTTP2 = errors.New("the server does not speak HTTP/2; remove protocol from the target file, " +
	"turn HTTP/2 on in the server, or write https:// in url if that port expects TLS")

// dialSession returns once the server has sent its settings, so its limit on streams is known before any request.
func dialSession(ctx context.Context, endpoint Endpoint) (*session, error) {
	tcp, err := endpoint.dial(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := rawsock.NewConn(tcp.(*net.TCPConn))
	if err != nil {
		return nil, errors.Join(err, tcp.Close())
	}
	places := cmp.Or(endpoint.Streams, DefaultStreams)
	s := &session{
		conn: conn, scheme: "http", dialled: time.Now(), toWrite: make(chan struct{}, 1), streams: map[uint32]*http2{},
		mostPlaces: places, chosenPlaces: places, window: defaultWindow, firstWindow: defaultWindow,
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if err = s.greet(ctx, endpoint.TLS); !stop() {
		err = fmt.Errorf("the server sent no HTTP/2 settings in time, so it may not speak HTTP/2: %w", ctx.Err())
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	go s.write()
	go s.read()
	return s, nil
}

func (s *session) greet(ctx context.Context, config *tls.Config) error {
	if config != nil {
		config = config.Clone()
		config.NextProtos = []string{"h2", "http/1.1"} // with both, a server says which it has, and does not hang up
		secure := tls.Client(s.conn, config)
		if err := secure.HandshakeContext(ctx); err != nil {
			return err
		}
		if s.conn, s.scheme = secure, "https"; secure.ConnectionState().NegotiatedProtocol != "h2" {
			return errNotHTTP2
		}
	}
	// With no header table, each block of headers can be decoded by itself, and nothing needs to be allocated.
	greeting := appendSettings([]byte(preface), settingHeaderTable, 0, settingPush, 0, settingWindow, streamWindow)
	greeting = appendNumberFrame(greeting, frameWindowUpdate, 0, connectionWindow-defaultWindow)
	if _, err := s.conn.Write(greeting); err != nil {
		return err
	}
	s.frames.wire = bufio.NewReaderSize(s.conn, 4*maxFrame)
	if _, err := s.frames.wire.Peek(1); err != nil {
		return errors.New("the server closed the connection, as one may that does not speak HTTP/2")
	}
	first, err := s.frames.next()
	if err != nil || first.kind != frameSettings {
		return errNotHTTP2
	}
	return s.onSettings(first)
}

func (s *session) isRetired() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.retired
}

// admit gives the stream a place, if one is free.
func (s *session) admit(h *http2) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retired || s.places >= s.mostPlaces {
		return false
	}
	s.places, h.session, h.hasPlace, h.id = s.places+1, s, true, 0
	return true
}

func (s *session) write() {
	var writing []byte
	for range s.toWrite {
		runtime.Gosched() // lets the streams that are ready add their requests to this write
		s.mu.Lock()
		writing, s.out = s.out, writing[:0]
		s.mu.Unlock()
		if len(writing) == 0 {
			continue
		}
		if _, err := s.conn.Write(writing); err != nil {
			s.mu.Lock()
			s.retired = true // the reader goes on, since a GOAWAY or a reply may have come before the close
			s.mu.Unlock()
		}
	}
}

func (s *session) end(why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endLocked(why)
}

// The methods below need the lock.

func (s *session) endLocked(why error) {
	if s.ended {
		return
	}
	s.ended, s.retired = true, true
	for _, h := range s.streams {
		s.finish(h, why)
	}
	close(s.toWrite)
	go s.conn.Close() // TLS waits for a write that is stuck
}

func (s *session) flush() {
	if len(s.out) > maxUnwritten {
		s.endLocked(ErrMalformed)
	}
	if s.ended {
		s.out = nil
		return
	}
	select {
	case s.toWrite <- struct{}{}:
	default:
	}
}

// send begins the request if need be, and goes on as far as the windows allow. It keeps back the last bytes of a body.
func (s *session) send(h *http2, keptBack int) {
	if h.id == 0 {
		if s.retired || !h.hasPlace {
			h.ended, h.err = true, ErrRefused
			return
		}
		s.lastID = (s.lastID + 1) | 1
		h.id, h.window, s.streams[s.lastID] = s.lastID, s.firstWindow, h
		s.retired = s.lastID == math.MaxInt32
		s.out = appendHeaders(s.out, h.id, h.request.block, len(h.unsent) == 0)
	}
	for {
		n := min(int64(len(h.unsent)-keptBack), h.window, s.window, maxFrame)
		if n <= 0 {
			break
		}
		var flags byte
		if int(n) == len(h.unsent) {
			flags = flagEndStream
		}
		s.out = appendFrame(s.out, frameData, flags, h.id, h.unsent[:n])
		h.unsent, h.window, s.window = h.unsent[n:], h.window-n, s.window-n
	}
	s.flush()
}

// hold sends all of a request but its last frame. Without a body that is the whole request.
func (s *session) hold(h *http2) {
	if s.held = append(s.held, h); len(h.unsent) > 0 {
		s.send(h, 1)
	}
}

// release puts the last frames of all the requests that are held into one write.
func (s *session) release() {
	for _, h := range s.held {
		if !h.ended {
			s.send(h, 0)
		}
	}
	s.held = s.held[:0]
}

// finish ends an exchange. The stream is reset unless both sides have ended it, so that it frees its place on the server.
func (s *session) finish(h *http2, err error) {
	if _, byServer := errors.AsType[streamReset](err); err != nil && !byServer || err == nil && len(h.unsent) > 0 {
		s.out = appendNumberFrame(s.out, frameReset, h.id, codeCancel)
		defer s.flush()
	}
	delete(s.streams, h.id)
	h.ended, h.err = true, err
	h.wake()
}
