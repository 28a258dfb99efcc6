package proxy

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxRedisCalls limits the calls that wait for a reply. A run of ordinary commands counts as one.
const maxRedisCalls = 1 << 16

// redisCall is a command that waits for its reply, or a run of ordinary ones.
type redisCall struct {
	name         string // empty for an ordinary command
	replies      int    // still to come; 0 for an UNSUBSCRIBE from everything
	afterSilence bool   // it follows commands for which CLIENT REPLY turned the replies off
}

func (c redisCall) subscribes() bool { return strings.HasSuffix(c.name, "subscribe") }

// redisNames has the commands that are not ordinary. Its values spare an allocation for each command.
var redisNames = func() map[string]string {
	names := map[string]string{}
	for _, name := range slices.AppendSeq([]string{
		"multi", "exec", "discard", "reset", "client reply", "monitor", "sync", "psync",
		"subscribe", "psubscribe", "ssubscribe", "unsubscribe", "punsubscribe", "sunsubscribe",
	}, maps.Keys(addressReplies)) {
		names[name] = name
	}
	return names
}()

// redisOrder matches replies to commands by their order.
type redisOrder struct {
	// lost is set for good when the order is in doubt, so that a user's data is never taken for an address.
	lost  bool
	calls []redisCall
	next  int // the index of the first call that waits

	off, skip, silenced bool // by CLIENT REPLY

	inMulti bool
	queued  int            // commands since MULTI
	inExec  map[int]string // those of them whose replies carry addresses, by position

	channels, patterns, shardChannels int
	arraysArePushes                   bool // as they are in RESP2, while there is a subscription
}

// asked notes the command that the scanner has just read.
func (o *redisOrder) asked(command *respScanner) {
	if o.lost || command.count == 0 {
		return
	}
	call := redisCall{name: redisNames[string(command.words[0])], replies: 1}
	switch string(command.words[0]) {
	case "sentinel", "cluster", "client":
		call.name = redisNames[string(command.words[0])+" "+string(command.words[1])]
	}
	silent := o.off || o.skip
	o.skip = false
	switch {
	case call.name == "monitor", call.name == "sync", call.name == "psync":
		o.lost = true
	case call.name == "reset":
		o.lost, o.off = silent, false // whether it is answered depends on the version
	case call.name == "client reply" && command.count == 3:
		switch string(command.words[2]) {
		case "on":
			o.off, silent = false, false
		case "off":
			o.off, silent = true, true
		case "skip":
			o.skip, silent = true, true
		}
	case call.subscribes():
		o.lost, call.replies = silent, command.count-1
	case call.name == "multi", call.name == "exec", call.name == "discard":
		o.lost = silent
	}
	call.afterSilence, o.silenced = o.silenced, silent
	if !silent {
		o.wait(call)
	}
}

func (o *redisOrder) wait(call redisCall) {
	if last := len(o.calls) - 1; last >= o.next && call == (redisCall{replies: 1}) && o.calls[last].name == "" {
		o.calls[last].replies++
		return
	}
	if o.next > len(o.calls)/2 {
		o.calls, o.next = slices.Delete(o.calls, 0, o.next), 0
	}
	o.calls = append(o.calls, call)
	o.lost = o.lost || len(o.calls)-o.next > maxRedisCalls
}

// first returns the call that the next reply answers. Without one, the order is lost or the reply is a push.
func (o *redisOrder) first() redisCall {
	if o.lost || o.next == len(o.calls) {
		return redisCall{}
	}
	return o.calls[o.next]
}

// needsWhole reports whether a reply that starts with this byte must be read whole, and given to answered.
// Any other is only counted, by skipped.
func (o *redisOrder) needsWhole(kind byte) bool {
	if kind == '-' || o.lost {
		return kind == '-'
	}
	if kind == '>' || kind == '|' || o.arraysArePushes {
		return true
	}
	call := o.first()
	return addressReplies[call.name] != nil || call.subscribes() || call.name == "exec" && o.inExec != nil
}

// skipped counts a reply to the first call.
func (o *redisOrder) skipped(kind byte) {
	if o.lost = o.lost || o.next == len(o.calls); o.lost {
		return
	}
	call := &o.calls[o.next]
	switch {
	case call.name == "exec", kind == '+' && (call.name == "discard" || call.name == "reset"):
		o.inMulti, o.queued, o.inExec = false, 0, nil
	case kind == '+' && call.name == "multi":
		o.inMulti = true
	case kind == '+' && o.inMulti: // QUEUED
		if addressReplies[call.name] != nil {
			if o.inExec == nil {
				o.inExec = map[int]string{}
			}
			o.inExec[o.queued] = call.name
		}
		o.queued++
		// These change the number of replies in ways that differ between versions.
		o.lost = call.subscribes() || call.name == "client reply" || call.afterSilence || len(o.inExec) > maxRedisCalls
	}
	if kind == '+' && call.name == "reset" {
		o.channels, o.patterns, o.shardChannels, o.arraysArePushes = 0, 0, 0, false
	}
	call.afterSilence = false
	if call.replies--; call.replies <= 0 || call.name != "" {
		o.next++
	}
}

// answered takes a whole reply or push, and finds the addresses in it.
func (o *redisOrder) answered(reply respValue, r *readdressing) {
	call := o.first()
	mayBePush := reply.kind == '>' || reply.kind == '*' && (o.arraysArePushes || call.subscribes())
	switch {
	case reply.kind == '-':
		r.redirect(reply)
		// It may be the refusal of CLIENT REPLY, after which the silenced commands are answered after all.
		o.lost = o.lost || call.afterSilence && slices.ContainsFunc([]string{"NOAUTH", "NOPERM", "ERR"},
			func(code string) bool { return bytes.HasPrefix(reply.text, []byte(code)) })
	case mayBePush && (reply.kind == '>' || !reply.item(0).is("pong")):
		o.pushed(reply, r)
		return
	case call.name == "exec":
		for i, name := range o.inExec {
			addressReplies[name](r, reply.item(i))
		}
	case addressReplies[call.name] != nil:
		addressReplies[call.name](r, reply)
	}
	o.skipped(reply.kind)
}

func (o *redisOrder) pushed(push respValue, r *readdressing) {
	name := string(push.item(0).text)
	count, _ := strconv.Atoi(string(push.item(2).text)) // only a confirmation has one
	left := count
	switch name {
	case "subscribe", "unsubscribe": // The count is that of channels and patterns together.
		left -= o.patterns
		o.channels = left
	case "psubscribe", "punsubscribe":
		left -= o.channels
		o.patterns = left
	case "ssubscribe", "sunsubscribe":
		o.shardChannels = left
	case "message":
		r.message(push.item(1), push.item(2))
		return
	case "pmessage":
		r.message(push.item(2), push.item(3))
		return
	default:
		return
	}
	o.arraysArePushes = push.kind == '*' && o.channels+o.patterns+o.shardChannels > 0
	if o.first().name == name {
		call := &o.calls[o.next]
		if call.replies == 1 || call.replies == 0 && left == 0 {
			o.next++
		}
		call.replies = max(call.replies-1, 0)
	}
}
