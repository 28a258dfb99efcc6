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

// closing is what the connections to one server have learnt about how it closes them.
type closing struct {
	keepsOpen   atomic.Bool // it has answered twice on one connection
	unannounced atomic.Bool // it has closed one soon after a reply that did not say so
}

// reusable reports whether the open connection can take a request.
func (c *Conn) reusable(now time.Time, timeout time.Duration) bool {
	server, idle := c.endpoints[c.current].closing, now.Sub(c.used)
	c.idle = idle
	var wait time.Duration
	switch {
	case c.replies >= trustAfter && idle < checkAfterIdle && !server.unannounced.Load():
		return true
	case c.replies != 1 || server.keepsOpen.Load():
	case server.unannounced.Load():
		wait = longCloseWait - idle
	default:
		wait = shortCloseWait - idle
	}
	if c.staysOpen(min(wait, timeout/2)) {
		return true
	}
	c.noteClose(time.Since(c.used))
	return false
}

// staysOpen reports that nothing has come, and that nothing comes within wait. A close ends the wait.
func (c *Conn) staysOpen(wait time.Duration) bool {
	if wait <= 0 && c.socket.isQuiet() {
		return true
	}
	// What waits may be a TLS session ticket, which a read consumes and then times out.
	c.deadline = time.Time{}
	_ = c.conn.SetDeadline(time.Now().Add(max(wait, time.Millisecond)))
	_, err := c.reader.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded) && c.socket.isQuiet()
}

func (c *Conn) noteReply() {
	if c.replies++; c.replies == 2 {
		c.endpoints[c.current].closing.keepsOpen.Store(true)
	}
}

// noteClose leaves out a close that came after a long idle time, which is an ordinary idle timeout.
func (c *Conn) noteClose(idle time.Duration) {
	if c.replies > 0 && idle < longCloseWait {
		c.endpoints[c.current].closing.unannounced.Store(true)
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
