package proxy

import (
	"bufio"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// holdTimeout is how long the start of a message waits for its end. Bytes that only look like a start would
	// otherwise stall the connection. The end of a real message still waits for its hooks.
	holdTimeout = time.Second
	// drainTimeout is how long a store may take to run what it was sent before a cut.
	drainTimeout = 10 * time.Second
)

// watch shows the calls of one connection to an observer.
type watch struct {
	observer Observer
	cut      func()      // it ends the connection
	ended    func() bool // after a cut or a reset

	mu         sync.Mutex // the two directions share the reader
	unreadable bool
}

// observe puts a tap on both directions. Call drain before the server's socket is closed.
func (c *connection) observe(server *net.TCPConn, r reader, observer Observer) (drain func()) {
	var isCut atomic.Bool
	store, needsFarewell := r.(parter)
	cut := sync.OnceFunc(func() {
		isCut.Store(true)
		_, _ = c.client.SetLinger(0), c.client.Close() // all of these fail only after a reset
		if needsFarewell {
			_ = server.SetReadDeadline(time.Now()) // drain takes over
		} else {
			_, _ = server.CloseWrite(), server.SetReadDeadline(time.Now().Add(drainTimeout))
		}
	})
	w := &watch{observer: observer, cut: cut, ended: func() bool { return isCut.Load() || c.ctx.Err() != nil }}
	c.requests.tap = &tap{watch: w, next: r.request, write: c.requests.write}
	c.replies.tap = &tap{watch: w, next: r.reply, write: c.replies.write}
	c.requests.abort = cut // the store must also run what a killed client had sent
	c.replies.abort = func() {
		if !isCut.Load() || !needsFarewell {
			c.reset()
		}
	}
	return func() {
		_ = server.SetDeadline(time.Now().Add(drainTimeout))
		if needsFarewell && isCut.Load() && !w.unreadable && !c.requests.tap.isTorn() {
			sayFarewell(server, store)
		}
		// To close a socket that has unread bytes is to reset it, and the store may then drop requests.
		_ = server.CloseWrite()
		_, _ = io.Copy(io.Discard, server)
	}
}

// parter is the reader of a store that may drop requests which it has received, if their connection just ends.
type parter interface {
	// farewell is a request that ends the connection, and the reply that comes once all earlier requests have run.
	farewell() (request, reply string)
}

func sayFarewell(server *net.TCPConn, store parter) {
	request, reply := store.farewell()
	if _, err := io.WriteString(server, request); err != nil {
		return
	}
	for replies := bufio.NewReader(server); ; _, _ = replies.Discard(1) {
		if next, err := replies.Peek(len(reply)); err != nil || string(next) == reply {
			return
		}
	}
}

func (w *watch) read(next func([]byte) step, data []byte) step {
	found := step{size: len(data)}
	w.mu.Lock()
	if !w.unreadable {
		found = next(data)
		w.unreadable = found.obstacle != nil
	}
	w.mu.Unlock()
	if found.obstacle != nil {
		w.observer.Unreadable(found.obstacle.why, found.obstacle.fix)
		return step{size: len(data)}
	}
	return found
}

// tap is one direction of a watch. It keeps back each message until the hooks have seen it.
type tap struct {
	*watch
	next  func([]byte) step
	write func([]byte) (ok bool)

	busy   sync.Mutex // against the timer
	timer  *time.Timer
	broken bool // the receiver is gone
	torn   bool // the receiver has only the start of a step
	step   step // its size counts down as its bytes come

	buffer            []byte
	sent, ready, seen int // how much of the buffer has been sent, may be sent, and is covered by steps
	start             int // of the current step; negative once its first bytes have left the buffer
}

func (t *tap) feed(data []byte) {
	t.busy.Lock()
	defer t.busy.Unlock()
	if t.timer != nil {
		t.timer.Stop()
	}
	if t.stopped() {
		return
	}
	t.buffer = append(t.buffer, data...)
	for t.finishStep() && t.startStep() {
	}
	t.send(t.ready)
	if len(t.buffer)-t.sent > maxHeld {
		t.send(len(t.buffer))
	}
	if done := min(t.sent, t.seen); done > 0 {
		t.buffer = t.buffer[:copy(t.buffer, t.buffer[done:])]
		t.sent, t.ready, t.seen, t.start = t.sent-done, max(t.ready-done, 0), t.seen-done, t.start-done
	}
	if t.sent < len(t.buffer) {
		t.timer = time.AfterFunc(holdTimeout, t.flush)
	}
}

// flush sends what is kept back.
func (t *tap) flush() {
	t.busy.Lock()
	defer t.busy.Unlock()
	t.send(len(t.buffer))
}

// finishStep reports whether all the bytes of the current step have come.
func (t *tap) finishStep() bool {
	n := min(t.step.size, len(t.buffer)-t.seen)
	t.seen, t.step.size = t.seen+n, t.step.size-n
	if n > 0 && !t.step.hold {
		t.ready = t.seen
	}
	if told := t.step.told; told != nil && t.step.size == 0 {
		t.step.told = nil
		t.hook(func() bool { return t.observer.After(told, Result{}) })
	}
	return t.step.size == 0
}

// startStep reports whether there is a next step.
func (t *tap) startStep() bool {
	if t.seen == len(t.buffer) || t.stopped() {
		return false
	}
	t.step, t.start = t.read(t.next, t.buffer[t.seen:]), t.seen
	if call := t.step.starts; call != nil {
		t.hook(func() bool { return t.observer.Before(call) })
	}
	for _, a := range t.step.answers {
		t.hook(func() bool { return t.observer.After(a.call, a.result) })
	}
	return t.step.size > 0
}

func (t *tap) hook(proceed func() bool) {
	t.send(t.ready)
	if !t.stopped() && !proceed() {
		t.cut()
	}
}

func (t *tap) send(end int) {
	if end > t.sent && !t.stopped() {
		t.broken, t.torn = !t.write(t.buffer[t.sent:end]), end > t.seen || t.step.size > 0 && end > t.start
	}
	t.sent = max(t.sent, end)
}

func (t *tap) isTorn() bool {
	t.busy.Lock()
	defer t.busy.Unlock()
	return t.torn
}

func (t *tap) stopped() bool { return t.broken || t.ended() }
