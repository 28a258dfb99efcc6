package transport

import (
	"bytes"
	"errors"
	"os"
	"sync/atomic"
	"time"
)

// A request that is written to a connection which the server has closed cannot be told from one that the server read
// and dropped, and it is never sent again. So a close must be noticed before the write.
const (
	// Only a busy connection that has given many replies is used without a check, which costs a system call.
	checkAfterIdle = 10 * time.Millisecond
	trustAfter     = 128

	// How long after a connection's first reply its close is waited for, until the server is seen to keep one open.
	shortCloseWait = 20 * time.Millisecond
	longCloseWait  = 250 * time.Millisecond // once it has closed one
)

// closeHabits is what the connections to one server have learnt about how it closes them.
type closeHabits struct {
	keepsOpen   atomic.Bool // it has answered twice on one connection
	unannounced atomic.Bool // it has closed one soon after a reply that did not say so
}

func (h *http1) usable(now time.Time, timeout time.Duration) bool {
	if h.ended {
		return false
	}
	server, idle := h.server, now.Sub(h.used)
	h.idle = idle
	var wait time.Duration
	switch {
	case h.replies >= trustAfter && idle < checkAfterIdle && !server.unannounced.Load():
		return true
	case h.replies != 1 || server.keepsOpen.Load():
	case server.unannounced.Load():
		wait = longCloseWait - idle
	default:
		wait = shortCloseWait - idle
	}
	if h.staysOpen(min(wait, timeout/2)) {
		return true
	}
	h.noteClose(time.Since(h.used))
	return false
}

// staysOpen reports that nothing has come, and that nothing comes within wait. A close ends the wait.
func (h *http1) staysOpen(wait time.Duration) bool {
	if wait <= 0 && h.socket.isQuiet() {
		return true
	}
	// What waits may be a TLS session ticket, which a read consumes and then times out.
	h.deadline = time.Time{}
	_ = h.conn.SetDeadline(time.Now().Add(max(wait, time.Millisecond)))
	_, err := h.reader.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded) && h.socket.isQuiet()
}

func (h *http1) noteReply() {
	if h.replies++; h.replies == 2 {
		h.server.keepsOpen.Store(true)
	}
}

// noteClose leaves out a close that came after a long idle time, which is an ordinary idle timeout.
func (h *http1) noteClose(idle time.Duration) {
	if h.replies > 0 && idle < longCloseWait {
		h.server.unannounced.Store(true)
	}
}

// asksToClose reports a request with "Connection: close". The server need not repeat that in its reply.
func asksToClose(request []byte) bool {
	const name = "connection:"
	for line := range bytes.Lines(request) {
		if isBlank(line) {
			break
		}
		if len(line) < len(name) || line[len(name)-1] != ':' || !bytes.EqualFold(line[:len(name)], []byte(name)) {
			continue
		}
		for option := range bytes.SplitSeq(line[len(name):], []byte(",")) {
			if bytes.EqualFold(bytes.TrimSpace(option), []byte("close")) {
				return true
			}
		}
	}
	return false
}
