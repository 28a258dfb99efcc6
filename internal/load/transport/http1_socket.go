package transport

import (
	"io"
	"net"
	"syscall"

	"seckillctl/internal/platform/rawsock"
)

// socket is a plain TCP connection that spends two system calls on an exchange, where net.Conn spends three:
// after a write it tries to read at once, although no reply can be there yet.
type socket struct {
	conn *net.TCPConn
	raw  syscall.RawConn
	step func(fd uintptr) bool // s.advance, bound once so that a read allocates nothing
	peek func(fd uintptr)      // s.look, likewise

	quiet         bool
	request, into []byte
	sending       bool
	count         int
	errno         syscall.Errno
}

func newSocket(conn *net.TCPConn) (*socket, error) {
	raw, err := conn.SyscallConn()
	s := &socket{conn: conn, raw: raw}
	s.step, s.peek = s.advance, s.look
	return s, err
}

// Write only notes the request. The next Read sends it, once the poller is listening, so that it cannot miss the reply.
func (s *socket) Write(request []byte) (int, error) {
	s.request = request
	return len(request), nil
}

func (s *socket) Read(into []byte) (int, error) {
	s.into, s.sending = into, len(s.request) > 0
	err := s.raw.Read(s.step)
	if rest := s.request; err == nil && len(rest) > 0 { // it did not fit into the socket's buffer, or failed
		if s.request = nil; s.errno != 0 && s.errno != syscall.EAGAIN {
			return 0, s.errno
		}
		if _, err := s.conn.Write(rest); err != nil {
			return 0, err
		}
		return s.Read(into)
	}
	switch s.request = nil; {
	case err != nil:
		return 0, err
	case s.errno != 0:
		return 0, s.errno
	case s.count == 0:
		return 0, io.EOF
	}
	return s.count, nil
}

// advance reports whether the read is over. If not, it is called again when the socket is readable.
func (s *socket) advance(fd uintptr) bool {
	if s.sending {
		s.sending = false
		if s.count, s.errno = rawsock.Send(fd, s.request); s.errno == 0 {
			s.request = s.request[s.count:]
		}
		return len(s.request) > 0
	}
	s.count, s.errno = rawsock.Receive(fd, s.into)
	return s.errno != syscall.EAGAIN
}

// isQuiet reports that the socket is open and has nothing to read. It does not wait.
func (s *socket) isQuiet() bool {
	return s.raw.Control(s.peek) == nil && s.quiet
}

func (s *socket) look(fd uintptr) { s.quiet = rawsock.Peek(fd) == syscall.EAGAIN }
