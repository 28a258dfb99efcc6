package proxy

import (
	"bytes"
	"slices"
	"strings"
)

// redisReader reads RESP2 and RESP3.
type redisReader struct {
	commands, replies respHead
	order             redisOrder
	waiting           []*Call // one for each command in order; nil for housekeeping
	inMulti           bool    // as the requests show it, which may be ahead of the replies
	multi             transaction
}

func newRedisReader() reader {
	return &redisReader{commands: respHead{respScanner: respScanner{commands: true}}}
}

// respHead is a scanner that keeps the start of the latest value.
type respHead struct {
	respScanner
	start []byte
}

func (h *respHead) read(data []byte) (n int, err error) {
	if h.between() {
		h.start = h.start[:0]
	}
	n, err = h.scan(data)
	h.start = append(h.start, data[:min(n, maxHead-len(h.start))]...)
	return n, err
}

// strings returns the strings with which a list starts. The last may be cut short.
func (h *respHead) strings() (words []string) {
	_, rest, _ := bytes.Cut(h.start, []byte("\n"))
	for len(rest) > 0 && rest[0] == '$' {
		line := rest[:bytes.IndexByte(rest, '\n')+1]
		_, body, err := respHeader(line)
		if err != nil || body == 0 {
			break
		}
		rest = rest[len(line):]
		words = append(words, string(rest[:min(body-2, int64(len(rest)))]))
		rest = rest[min(body, int64(len(rest))):]
	}
	return words
}

func (r *redisReader) request(data []byte) step {
	if r.commands.between() && data[0] == tlsHandshake {
		return encrypted("Turn off TLS in the client: use redis:// in place of rediss://.")
	}
	if first := data[0]; r.commands.between() && !strings.ContainsRune("*\r\n ", rune(first)) &&
		(first|0x20 < 'a' || first|0x20 > 'z') {
		return notUnderstood("Redis")
	}
	n, err := r.commands.read(data)
	switch {
	case err != nil:
		return notUnderstood("Redis")
	case !r.commands.between():
		return step{size: n, hold: true}
	case r.commands.count == 0:
		return step{size: n}
	case len(r.waiting) >= maxTracked:
		return tooManyTracked()
	}
	if r.order.asked(&r.commands.respScanner); r.order.lost {
		return redisOrderLost()
	}
	words := r.commands.strings()
	if r.commands.kind != '*' {
		words = strings.Fields(string(r.commands.start))
	}
	call := r.call(words)
	if !r.order.silenced {
		r.waiting = append(r.waiting, call)
	} else if call != nil {
		call.Form = Told
	}
	return asking(n, call)
}

func redisOrderLost() step {
	return unreadable("The replies of Redis cannot be matched to their commands.",
		"Do not use MONITOR, replication or CLIENT REPLY on this connection.")
}

func (r *redisReader) call(words []string) *Call {
	if len(words) == 0 {
		return nil
	}
	name := strings.ToUpper(words[0])
	call := describeRedis(name, words[1:])
	switch {
	case name == "MULTI":
		r.inMulti = true
	case name == "RESET":
		r.inMulti, r.multi = false, transaction{}
	case name == "EXEC", name == "DISCARD":
		r.inMulti, call.Within = false, r.multi.end()
	case r.inMulti && call != nil:
		if call.Effect != Reads {
			call.Effect = Writes
		}
		r.multi.add(call.Shape, call.Effect == Writes)
	}
	return call
}

func (r *redisReader) reply(data []byte) step {
	if r.replies.between() && strings.IndexByte(respKinds, data[0]) < 0 {
		return notUnderstood("Redis")
	}
	n, err := r.replies.read(data)
	if err != nil {
		return notUnderstood("Redis")
	}
	if !r.replies.between() {
		return step{size: n, hold: true}
	}
	value, err := parseRESP(r.replies.start, 0, 0)
	whole := err == nil
	if !whole { // It is too long or too deep. Its start still shows whether it is a message.
		value = respValue{kind: r.replies.kind}
		for _, word := range r.replies.strings() {
			value.items = append(value.items, respValue{kind: '$', text: []byte(word)})
		}
	}
	if value.kind == '-' && len(r.waiting) == 0 { // the server refuses the connection
		return step{size: n}
	}
	next, first := r.order.next, r.order.first()
	r.order.answered(value, &readdressing{readdress: func(address string) string { return address }})
	if r.order.lost {
		return redisOrderLost()
	}
	if r.order.next == next && r.order.first().replies == first.replies {
		return redisPush(n, value)
	}
	if r.order.next == next && first.subscribes() { // more confirmations follow
		return step{size: n}
	}
	call := r.waiting[0]
	r.waiting = r.waiting[1:]
	if call == nil || !whole {
		return answering(n, call, Result{})
	}
	return answering(n, call, redisResult(call.Command, value, r.replies.start))
}

func redisPush(size int, push respValue) step {
	channel := string(push.item(1).text)
	switch string(push.item(0).text) {
	case "pmessage":
		channel = string(push.item(2).text)
	case "message", "smessage":
	default:
		return step{size: size}
	}
	for _, own := range []string{"+", "-", "__sentinel__", "__redis__"} { // the news of Sentinel and of caching
		if strings.HasPrefix(channel, own) {
			return step{size: size}
		}
	}
	return delivering(size, "MESSAGE", channel)
}

func redisResult(command string, reply respValue, data []byte) Result {
	if reply.kind == '-' || reply.kind == '!' {
		code, _, _ := strings.Cut(string(reply.text), " ")
		return Result{Failed: true, NotRun: code == "NOSCRIPT" || code == "MOVED" || code == "ASK"}
	}
	switch command {
	case "XAUTOCLAIM", "SCAN", "HSCAN", "SSCAN", "ZSCAN": // a cursor comes first
		if len(reply.items) > 1 {
			reply = reply.items[1]
		}
	case "XREAD", "XREADGROUP":
		for i, stream := range reply.items {
			if reply.kind != '%' {
				reply.items[i] = stream.item(1)
			} else if i%2 == 0 {
				reply.items[i] = respValue{}
			}
		}
	}
	return Result{Empty: reply.isEmpty(data)}
}

// isEmpty reports whether the value, which was read from data, holds nothing but nil, 0 and false.
func (v respValue) isEmpty(data []byte) bool {
	switch v.kind {
	case 0, '_':
		return true
	case '*', '~', '%':
		return !slices.ContainsFunc(v.items, func(item respValue) bool { return !item.isEmpty(data) })
	}
	return slices.Contains([]string{"$-1\r\n", ":0\r\n", "#f\r\n"}, string(data[v.start:v.end]))
}
