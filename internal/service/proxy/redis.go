package proxy

import (
	"strings"
	"sync"
)

// maxRedisReply is the size of the largest reply whose addresses are replaced. Replies without addresses have no limit.
const maxRedisReply = 8 << 20

// redisSession replaces the addresses of nodes in the replies on one connection, so that a client of Sentinel or
// Cluster stays behind the proxy. From the first bytes that it does not understand, it changes nothing more.
type redisSession struct {
	mu                sync.Mutex // the two directions share order
	commands, replies respScanner
	order             redisOrder
	unreadable        bool

	addresses readdressing
	holding   bool   // the current reply is needed whole
	held      []byte // what has come of it
}

func newRedisSession(readdress func(string) string, askedHost string) *redisSession {
	return &redisSession{
		commands:  respScanner{commands: true},
		addresses: readdressing{readdress: readdress, askedHost: askedHost},
	}
}

// request must see the bytes before the server does.
func (s *redisSession) request(data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(data) > 0 && !s.order.lost {
		n, err := s.commands.scan(data)
		data = data[n:]
		if err != nil {
			s.order.lost = true
		} else if s.commands.between() {
			s.order.asked(&s.commands)
		}
	}
}

// reply returns the bytes to send in place of data. It keeps back the start of a reply that it may have to change.
func (s *redisSession) reply(data []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	var out []byte
	plain := 0 // data[plain:at] is to be sent as it is, after out
	for at := 0; at < len(data) && !s.unreadable; {
		if s.replies.between() {
			// The first byte is enough to know TLS, in which a line end may never come.
			s.unreadable = strings.IndexByte(respKinds, data[at]) < 0
			s.holding = !s.unreadable && s.order.needsWhole(data[at])
		}
		n, err := s.replies.scan(data[at:])
		s.unreadable = s.unreadable || err != nil
		ended := !s.unreadable && s.replies.between()
		if s.holding {
			out, s.held = append(out, data[plain:at]...), append(s.held, data[at:at+n]...)
			out, plain = s.release(out, ended), at+n
		} else if ended {
			s.order.skipped(s.replies.kind)
		}
		at += n
	}
	if plain == 0 {
		return data
	}
	return append(out, data[plain:]...)
}

// release appends the held reply to out, if it has ended or cannot be held any longer.
func (s *redisSession) release(out []byte, ended bool) []byte {
	tooLarge := len(s.held) > maxRedisReply
	if !ended && !tooLarge && !s.unreadable {
		return out
	}
	held := s.held
	s.held, s.holding = nil, false
	if ended && !tooLarge {
		if reply, err := parseRESP(held, 0, 0); err == nil {
			s.order.answered(reply, &s.addresses)
			return s.addresses.apply(out, held)
		}
	}
	s.order.lost = true
	return append(out, held...)
}

// rest returns the start of a reply that the server never finished.
func (s *redisSession) rest() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held
}
