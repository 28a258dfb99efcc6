package rawsock

import (
	"io"
	"net"
	"syscall"
)

// Conn is a TCP connection whose reads and writes do not wake the runtime's monitor thread, as those of net.Conn do in
// a process that often sleeps. One goroutine may read it while another writes.
type Conn struct {
	net.Conn
	raw     syscall.RawConn
	in, out call
}

// call holds the argument and the results of attempt, which is created once so that a read or write allocates nothing.
type call struct {
	attempt func(fd uintptr) (done bool)
	buffer  []byte
	count   int
	errno   syscall.Errno
}

func (c *call) bind(systemCall func(uintptr, []byte) (int, syscall.Errno)) {
	c.attempt = func(fd uintptr) bool {
		c.count, c.errno = systemCall(fd, c.buffer)
		return c.errno != syscall.EAGAIN
	}
}

// NewConn takes over the connection.
func NewConn(tcp *net.TCPConn) (*Conn, error) {
	raw, err := tcp.SyscallConn()
	c := &Conn{Conn: tcp, raw: raw}
	c.in.bind(receive)
	c.out.bind(send)
	return c, err
}

func (c *Conn) Read(into []byte) (int, error) { return c.ReadBy(into, c.in.attempt) }

// ReadBy calls step at once, and then each time the socket is readable, until it is done. step must call TryRead.
func (c *Conn) ReadBy(into []byte, step func(fd uintptr) (done bool)) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	c.in.buffer = into
	if err := c.outcome("read", c.raw.Read(step), &c.in); err != nil {
		return 0, err
	} else if c.in.count == 0 {
		return 0, io.EOF
	}
	return c.in.count, nil
}

// TryRead reads what is there for the step of ReadBy. It is done unless it would have to wait.
func (c *Conn) TryRead(fd uintptr) (received []byte, done bool) {
	if done = c.in.attempt(fd); c.in.errno != 0 {
		return nil, done
	}
	return c.in.buffer[:c.in.count], done
}

func (c *Conn) Write(data []byte) (written int, _ error) {
	for ; written < len(data); written += c.out.count {
		c.out.buffer = data[written:]
		if err := c.outcome("write", c.raw.Write(c.out.attempt), &c.out); err != nil {
			return written, err
		}
	}
	return written, nil
}

func (c *Conn) outcome(op string, waiting error, last *call) error {
	if waiting != nil || last.errno == 0 {
		return waiting
	}
	return &net.OpError{Op: op, Net: "tcp", Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: last.errno}
}
