package transport

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
)

// streamReset is the error code with which the server ended a stream.
type streamReset uint32

func (r streamReset) Error() string {
	return fmt.Sprintf("the server reset the stream with code %d", uint32(r))
}

func (r streamReset) Is(target error) bool { return target == ErrRefused && r == codeRefused }

// receiver is what only the reading goroutine touches.
type receiver struct {
	*session
	headers  headerDecoder
	block    []byte // of headers, so far
	opening  frame  // that began the block; its stream is 0 between blocks
	received int    // since the last update of the connection's window
}

func (s *session) read() {
	r := receiver{session: s}
	for {
		f, err := s.frames.next()
		s.mu.Lock()
		if err == nil {
			err = r.onFrame(f)
		}
		if err != nil {
			s.endLocked(err)
		}
		ended := s.ended
		if s.mu.Unlock(); ended {
			return
		}
	}
}

// onFrame returns an error that ends the whole connection.
func (r *receiver) onFrame(f frame) error {
	if (r.opening.stream != 0) != (f.kind == frameContinuation) {
		return ErrMalformed
	}
	switch f.kind {
	case frameData:
		return r.onData(f)
	case frameHeaders, frameContinuation:
		return r.onHeaders(f)
	case frameReset:
		return r.onReset(f)
	case frameSettings:
		return r.onSettings(f)
	case framePing:
		if f.flags&flagAck == 0 {
			r.out = appendFrame(r.out, framePing, flagAck, 0, f.payload)
			r.flush()
		}
	case frameGoAway:
		return r.onGoAway(f)
	case frameWindowUpdate:
		return r.onWindowUpdate(f)
	case framePushPromise:
		return ErrMalformed
	}
	return nil
}

func (r *receiver) onData(f frame) error {
	if r.received += len(f.payload); r.received > connectionWindow/2 {
		r.out, r.received = appendNumberFrame(r.out, frameWindowUpdate, 0, uint32(r.received)), 0
		r.flush()
	}
	data, ok := f.content()
	switch h := r.streams[f.stream]; {
	case !ok || f.stream == 0:
		return ErrMalformed
	case h == nil: // it has timed out
	case len(h.head) == 0:
		r.finish(h, ErrMalformed)
	case len(h.body)+len(data) > MaxBody:
		r.finish(h, ErrTooLarge)
	default:
		if h.body = append(h.body, data...); f.flags&flagEndStream != 0 {
			r.complete(h)
		}
	}
	return nil
}

func (r *receiver) complete(h *http2) {
	r.replies++
	r.finish(h, nil)
}

func (r *receiver) onHeaders(f frame) error {
	if f.kind == frameHeaders {
		r.opening, r.block = f, r.block[:0]
	}
	fragment, ok := f.content()
	if !ok || f.stream == 0 || f.stream != r.opening.stream {
		return ErrMalformed
	}
	if r.block = append(r.block, fragment...); len(r.block) > maxHeader {
		return ErrTooLarge
	}
	if f.flags&flagEndHeaders == 0 {
		return nil
	}
	h, isLast := r.streams[f.stream], r.opening.flags&flagEndStream != 0
	if r.opening.stream = 0; h == nil {
		return nil
	}
	if len(h.head) == 0 { // or these are trailers
		head, err := r.headers.decode(r.block)
		if err == nil && !isInterim(head) {
			h.head = append(h.head, head...)
		} else if err != nil || isLast {
			r.finish(h, cmp.Or(err, ErrMalformed))
			return nil
		}
	}
	if isLast {
		r.complete(h)
	}
	return nil
}

func (r *receiver) onReset(f frame) error {
	if len(f.payload) != 4 {
		return ErrMalformed
	}
	if h := r.streams[f.stream]; h != nil {
		r.reset(h, binary.BigEndian.Uint32(f.payload))
	}
	return nil
}

// reset believes a refusal only from a server that has not begun to answer.
func (r *receiver) reset(h *http2, code uint32) {
	if code == codeRefused && len(h.head) > 0 {
		code = codeCancel
	}
	r.finish(h, streamReset(code))
}

func (r *receiver) onGoAway(f frame) error {
	if len(f.payload) < 8 {
		return ErrMalformed
	}
	r.retired = true
	for id, h := range r.streams {
		if id > binary.BigEndian.Uint32(f.payload)&math.MaxInt32 {
			r.reset(h, codeRefused)
		}
	}
	return nil
}

func (r *receiver) onWindowUpdate(f frame) error {
	if len(f.payload) != 4 {
		return ErrMalformed
	}
	more := int64(binary.BigEndian.Uint32(f.payload) & math.MaxInt32)
	if h := r.streams[f.stream]; h != nil {
		h.window += more
		h.wake()
	} else if f.stream == 0 {
		r.window += more
		r.wakeSenders()
	}
	return nil
}

func (s *session) wakeSenders() {
	for _, h := range s.streams {
		if len(h.unsent) > 0 {
			h.wake()
		}
	}
}

func (s *session) onSettings(f frame) error {
	const size = 6
	if len(f.payload)%size != 0 {
		return ErrMalformed
	}
	if f.flags&flagAck != 0 {
		return nil
	}
	for rest := f.payload; len(rest) > 0; rest = rest[size:] {
		switch value := int64(binary.BigEndian.Uint32(rest[2:])); binary.BigEndian.Uint16(rest) {
		case settingStreams:
			s.mostPlaces = int(min(value, int64(s.chosenPlaces)))
		case settingWindow:
			for _, h := range s.streams {
				h.window += value - s.firstWindow
			}
			s.firstWindow = value
		}
	}
	s.out = appendFrame(s.out, frameSettings, flagAck, 0, nil)
	s.flush()
	s.wakeSenders()
	return nil
}
