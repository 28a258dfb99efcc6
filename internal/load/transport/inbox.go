package transport

import (
	"bytes"

	"github.com/valyala/fasthttp"
)

// inbox holds the last reply of a Conn. Most replies of a sale have the same head as the one before, byte for byte,
// and such a head is not parsed again.
type inbox struct {
	Reply fasthttp.Response // of the last exchange. Its body may be changed, but not its header.

	head []byte // the text that gave Reply.Header, or empty
}

// takeAlike takes HTTP/1.1 text if it is exactly one reply with the head of the last.
func (in *inbox) takeAlike(text []byte) bool {
	body, isAlike := bytes.CutPrefix(text, in.head)
	if !isAlike || len(in.head) == 0 || len(body) != in.Reply.Header.ContentLength() {
		return false
	}
	in.Reply.SetBody(body)
	return true
}

// rememberHead takes the HTTP/1.1 text that gave Reply. It keeps the head only if the plain body is all that follows.
func (in *inbox) rememberHead(text []byte) {
	const blankLine = "\r\n\r\n"
	if head, body, isWhole := bytes.Cut(text, []byte(blankLine)); isWhole && bytes.Equal(body, in.Reply.Body()) {
		in.head = append(in.head[:0], text[:len(head)+len(blankLine)]...)
	}
}
