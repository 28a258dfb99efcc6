package api

import (
	"bytes"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"seckillctl/server/internal/sale"
)

// AnswerSoldOut is a fastconn.Answer. It gives Handle's reply to a plain buy of a sale that is sold out, and spares the
// server from parsing the request and building the reply.
func (in *Instance) AnswerSoldOut(received []byte, now time.Time) []byte {
	rest, ok := bytes.CutPrefix(received, []byte("POST /sales/"))
	if !ok {
		return nil
	}
	id, rest := digits.cut(rest)
	if rest, ok = bytes.CutPrefix(rest, []byte("/buy")); !ok {
		return nil
	}
	if s := in.findSale(string(id)); s == nil || !s.SoldOut() || !isPlainAfterPath(rest) {
		return nil
	}
	buysByOutcome[sale.SoldOut].Inc()
	return soldOutReplyAt(now)
}

type datedReply struct {
	second int64
	text   []byte
}

var lastSoldOutReply atomic.Pointer[datedReply]

func soldOutReplyAt(now time.Time) []byte {
	last := lastSoldOutReply.Load()
	if last == nil || last.second != now.Unix() {
		canned := refusals[sale.SoldOut]
		last = &datedReply{now.Unix(), fmt.Appendf(nil,
			"HTTP/1.1 %d %s\r\nDate: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
			canned.status, http.StatusText(canned.status), now.UTC().Format(http.TimeFormat), len(canned.body),
			canned.body)}
		lastSoldOutReply.Store(last)
	}
	return last.text
}
