package transport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/valyala/fasthttp"
)

// source feeds a connection's reader, and remembers what the parser's errors do not keep.
type source struct {
	wire     io.Reader
	came     []byte // the start of this reply
	err      error  // of the wire, in this exchange
	again    []byte // what is left of the first read or of repaired, to be read before the wire
	repaired []byte
}

func (s *source) Read(into []byte) (n int, err error) {
	if len(s.again) > 0 {
		n = copy(into, s.again)
		s.again = s.again[n:]
		return n, nil
	}
	n, s.err = s.wire.Read(into)
	s.came = append(s.came, into[:min(n, maxHeader-len(s.came))]...)
	return n, s.err
}

// parse reads a reply whose start has come.
func (h *http1) parse(into *inbox) error {
	h.source.again, into.head = h.source.came, into.head[:0]
	err := h.readReply(&into.Reply)
	if err == nil && h.source.err == nil { // otherwise the close has told the length, and not the head
		into.rememberHead(h.source.came)
	}
	return err
}

// readReply reads the final reply, after any interim ones such as 100 Continue.
func (h *http1) readReply(reply *fasthttp.Response) error {
	for {
		head, bareLF, err := h.peekHead()
		if err != nil {
			return err
		}
		if isInterim(head) {
			_, _ = h.reader.Discard(len(head)) // it is buffered
			continue
		}
		if bareLF {
			h.repairHead(head)
		}
		return reply.ReadLimitBody(h.reader, MaxBody)
	}
}

// peekHead waits for the status line and the headers, and leaves them in the reader.
func (h *http1) peekHead() (head []byte, bareLF bool, err error) {
	const protocol = "HTTP/"
	for end := 0; ; {
		if _, err := h.reader.Peek(len(head) + 1); err != nil {
			return nil, false, err
		}
		head, _ = h.reader.Peek(h.reader.Buffered())
		if head[0] == '\r' || head[0] == '\n' { // left over from the last reply
			_, _ = h.reader.Discard(1)
			head = nil
			continue
		}
		if n := min(len(head), len(protocol)); string(head[:n]) != protocol[:n] {
			return nil, false, ErrMalformed
		}
		for line := range bytes.Lines(head[end:]) {
			if line[len(line)-1] != '\n' {
				break
			}
			end, bareLF = end+len(line), bareLF || len(line) == 1 || line[len(line)-2] != '\r'
			if isBlank(line) {
				return head[:end], bareLF, nil
			}
		}
	}
}

func isBlank(line []byte) bool { return string(line) == "\r\n" || string(line) == "\n" }

func isInterim(head []byte) bool {
	status := head[bytes.IndexByte(head, ' ')+1:]
	return status[0] == '1' && !bytes.HasPrefix(status, []byte("101"))
}

// repairHead has the reader start over with every line of the head ending in CRLF. Browsers take a bare LF, and
// fasthttp does not.
func (h *http1) repairHead(head []byte) {
	s := &h.source
	s.repaired = s.repaired[:0]
	for line := range bytes.Lines(head) {
		s.repaired = append(append(s.repaired, bytes.TrimRight(line, "\r\n")...), "\r\n"...)
	}
	buffered, _ := h.reader.Peek(h.reader.Buffered())
	s.repaired = append(s.repaired, buffered[len(head):]...)
	s.again = s.repaired
	h.reader.Reset(s)
}

var errOnlyHTTP2 = fmt.Errorf("%w/1.1: the server speaks only HTTP/2, so add protocol: http2 to the target file",
	ErrMalformed)

// explain replaces the error of an exchange. Those of the parser quote the reply, and do not always keep their cause.
func (h *http1) explain(err error, late bool) error {
	_, hugeHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch {
	case late:
		err = os.ErrDeadlineExceeded
	case len(h.source.came) == 0:
	case bytes.HasPrefix(h.source.came, []byte{0, 0}): // the length of a short frame
		return errOnlyHTTP2
	case hugeHeader || errors.Is(err, bufio.ErrBufferFull) || errors.Is(err, fasthttp.ErrBodyTooLarge):
		err = ErrTooLarge
	case h.source.err != nil && !errors.Is(err, ErrMalformed):
		err = ErrCutShort
	default:
		err = ErrMalformed
	}
	if len(h.source.came) == 0 {
		return err
	}
	return &BadReply{err, h.source.came}
}
