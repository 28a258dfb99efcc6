package transport

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"time"
)

const (
	maxHeader     = 16 << 10
	firstRead     = 4 << 10
	deadlineSlack = 10 * time.Millisecond // moving the deadline for every request would cost a timer each
)

// http1 is a stream that has an HTTP/1.1 connection to itself.
type http1 struct {
	endpoint Endpoint
	server   *closeHabits

	conn   net.Conn
	socket *socket
	writer io.Writer
	source source
	reader *bufio.Reader

	dialled, used time.Time
	deadline      time.Time
	replies       int           // since it was dialled
	idle          time.Duration // before this exchange
	ended         bool          // the last exchange has closed the connection
}

func newHTTP1(endpoint Endpoint) func() stream {
	server := &closeHabits{}
	return func() stream { return &http1{endpoint: endpoint, server: server} }
}

func (h *http1) connect(ctx context.Context) error {
	conn, err := h.endpoint.dial(ctx)
	if err != nil {
		return err
	}
	if h.socket, err = newSocket(conn.(*net.TCPConn)); err != nil {
		return errors.Join(err, conn.Close())
	}
	var wire io.ReadWriter = h.socket
	if h.endpoint.TLS != nil {
		secure := tls.Client(conn, h.endpoint.TLS)
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return err
		}
		conn, wire = secure, secure
	}
	if h.reader == nil {
		h.reader, h.source.came = bufio.NewReaderSize(nil, maxHeader), make([]byte, 0, firstRead)
	}
	h.source.wire, h.source.again = wire, nil
	h.reader.Reset(&h.source)
	h.conn, h.writer, h.replies, h.ended = conn, wire, 0, false
	h.dialled, h.deadline = time.Now(), time.Time{}
	h.used = h.dialled
	return nil
}

func (h *http1) exchange(request []byte, into *inbox, deadline time.Time) (time.Time, error) {
	if spare := h.deadline.Sub(deadline); spare < 0 || spare > deadlineSlack {
		h.deadline = deadline.Add(deadlineSlack)
		_ = h.conn.SetDeadline(h.deadline) // fails only on a closed connection, which the write reports
	}
	s := &h.source
	s.came, s.err = s.came[:0], nil
	_, err := h.writer.Write(request)
	if err == nil {
		// The wait is here and not in the parser, since each call that is open across it costs a mispredicted return.
		var n int
		n, s.err = s.wire.Read(s.came[:firstRead])
		if s.came = s.came[:n]; n == 0 && s.err != nil {
			err = s.err
		} else if !into.takeAlike(s.came) {
			err = h.parse(into)
		}
	}
	h.used = h.dialled.Add(time.Since(h.dialled)) // time.Now would read the wall clock too
	if err == nil {
		h.noteReply()
	} else {
		err = h.explain(err, h.used.After(deadline))
		if len(s.came) == 0 && !h.socket.isQuiet() {
			h.noteClose(h.idle)
		}
	}
	if err != nil || into.Reply.ConnectionClose() || h.reader.Buffered()+len(s.again) > 0 || asksToClose(request) {
		h.ended = true
		h.close()
	}
	return h.used, err
}

func (h *http1) close() { _ = h.conn.Close() }
