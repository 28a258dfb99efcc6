package fastconn

import (
	"errors"
	"net"
	"os"
	"time"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/platform/rawsock"
)

// Answer is given bytes that start a request. If they are exactly one request, it may return the whole reply, and the
// server then never sees them. Otherwise it returns nil.
type Answer func(received []byte, now time.Time) (reply []byte)

// Serve runs the server, and offers answer each request that arrives on an idle connection. It replaces the server's
// ConnState. The server must have an IdleTimeout and a WriteTimeout.
func Serve(server *fasthttp.Server, listener net.Listener, answer Answer) error {
	server.ConnState = func(accepted net.Conn, state fasthttp.ConnState) {
		c, ok := accepted.(*conn)
		if !ok {
			return
		}
		if c.shortcut == nil {
			c.shortcut = &shortcut{conn: c, server: server, answer: answer}
			c.shortcut.receive = c.shortcut.receiveAndAnswer
		}
		c.shortcut.idle = state == fasthttp.StateIdle
	}
	return server.Serve(Listener{listener})
}

// shortcut answers requests on one connection while the server waits for its next one.
type shortcut struct {
	conn    *conn
	server  *fasthttp.Server
	answer  Answer
	receive func(fd uintptr) (done bool) // receiveAndAnswer, created once

	// An idle server reads only when it has no bytes left over and has sent every reply. So what it reads starts a
	// request, and a reply to that is in order.
	idle     bool
	room     int // for what one read receives
	answered time.Time
	unsent   []byte
	brief    bool // the read deadline is that of a brief wait, and not the idle timeout
}

// read returns the first bytes that have no answer. It sets the deadlines that the server would have set.
func (s *shortcut) read(into []byte) (int, error) {
	c := s.conn
	for {
		s.unsent, s.brief, s.room = nil, false, len(into)
		c.reading.apply()
		count, err := c.ReadBy(into, s.receive)
		if s.unsent == nil && (!s.brief || !errors.Is(err, os.ErrDeadlineExceeded)) {
			return count, err
		}
		c.reading.wanted = s.answered.Add(s.server.IdleTimeout)
		c.writing.wanted = s.answered.Add(s.server.WriteTimeout)
		if _, err := c.Write(s.unsent); err != nil {
			return 0, err
		}
	}
}

// receiveAndAnswer stays within one read of a busy connection. A new read would have to try the socket before it waits,
// which is a third system call for each request.
func (s *shortcut) receiveAndAnswer(fd uintptr) (done bool) {
	c := s.conn
	received, done := c.TryRead(fd)
	if len(received) == 0 {
		return done
	}
	now := time.Now()
	if s.unsent = s.answer(received, now); s.unsent == nil {
		return true
	}
	busy := now.Sub(s.answered) < slack
	if s.answered = now; !busy || len(received) == s.room {
		return true
	}
	if sent, errno := rawsock.Send(fd, s.unsent); errno != 0 || sent < len(s.unsent) {
		s.unsent = s.unsent[max(sent, 0):]
		return true
	}
	// The wait is brief, because a close that came together with the request will not end it.
	s.unsent, s.brief, c.reading.wanted = nil, true, now.Add(slack)
	c.reading.apply()
	return false
}
