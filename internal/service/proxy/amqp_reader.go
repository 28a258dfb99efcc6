package proxy

import (
	"maps"
	"strings"
)

const (
	amqpGreeting                                           = "AMQP\x00\x00\x09\x01"
	amqpMethod, amqpContentHeader, amqpBody, amqpHeartbeat = 1, 2, 3, 8
	amqpFrameHeader, amqpFrameEnd                          = 7, 0xce
)

// A method is its class and its number.
const (
	amqpOpen, amqpClose, amqpCloseOK       = 20<<16 | 10, 20<<16 | 40, 20<<16 | 41
	amqpConsume, amqpConsumeOK, amqpCancel = 60<<16 | 20, 60<<16 | 21, 60<<16 | 30
	amqpPublish, amqpDeliver               = 60<<16 | 40, 60<<16 | 60
	amqpGet, amqpGetOK, amqpGetEmpty       = 60<<16 | 70, 60<<16 | 71, 60<<16 | 72
	amqpAck, amqpReject, amqpNack          = 60<<16 | 80, 60<<16 | 90, 60<<16 | 120
	amqpConfirmSelect, amqpTxSelect        = 85<<16 | 10, 90<<16 | 10
	amqpCommit, amqpCommitOK               = 90<<16 | 20, 90<<16 | 21
	amqpRollback, amqpRollbackOK           = 90<<16 | 30, 90<<16 | 31
)

// amqpReader reads AMQP 0-9-1.
type amqpReader struct {
	greeted     bool
	channels    map[uint64]*amqpChannel
	unconfirmed map[amqpKey[uint64]]*Call  // by the number of the publish
	consumers   map[amqpKey[string]]string // the queue of each consumer's tag
	deliveries  map[amqpKey[uint64]]string // the queue of each delivery's tag
}

type amqpKey[T comparable] struct {
	channel uint64
	tag     T
}

type amqpChannel struct {
	id                   uint64
	confirms, inTx       bool
	published, confirmed uint64 // all up to confirmed have their reply
	transaction          transaction
	asked                *Call  // a get, a commit or a rollback that waits for its reply
	queue                string // of the latest get or consume
	publishing           *Call  // a publish without confirms, whose content has not ended
	bodyLeft             uint64
}

func newAMQPReader() reader {
	return &amqpReader{
		channels: map[uint64]*amqpChannel{}, unconfirmed: map[amqpKey[uint64]]*Call{},
		consumers: map[amqpKey[string]]string{}, deliveries: map[amqpKey[uint64]]string{},
	}
}

// farewell is connection.close, and its reply. Without it, RabbitMQ stops a channel before that has caught up.
func (*amqpReader) farewell() (request, reply string) {
	const onChannelZero, closeWith200 = "\x01\x00\x00", "\x00\x0a\x00\x32" + "\x00\xc8\x00" + "\x00\x00\x00\x00"
	return onChannelZero + "\x00\x00\x00\x0b" + closeWith200 + "\xce",
		onChannelZero + "\x00\x00\x00\x04" + "\x00\x0a\x00\x33" + "\xce"
}

// frame returns a step of size 0 until enough of the frame has come.
func (r *amqpReader) frame(data []byte) (*amqpChannel, fields, step) {
	if kind := data[0]; kind != amqpHeartbeat && (kind < amqpMethod || kind > amqpBody) {
		return nil, nil, notUnderstood("AMQP 0-9-1")
	}
	const longest = 1 << 30
	header := fields(data[1:])
	id, length := header.bigEndian(2), header.bigEndian(4)
	size := amqpFrameHeader + int(min(length, longest)) + 1
	frame, ok := head(data, size)
	switch {
	case length > longest, len(frame) == size && frame[size-1] != amqpFrameEnd:
		return nil, nil, notUnderstood("AMQP 0-9-1")
	case !ok:
		return nil, nil, step{}
	case max(len(r.channels), len(r.unconfirmed), len(r.consumers)) >= maxTracked:
		return nil, nil, tooManyTracked()
	case r.channels[id] == nil:
		r.channels[id] = &amqpChannel{id: id}
	}
	return r.channels[id], frame[amqpFrameHeader:], step{size: size}
}

func (r *amqpReader) request(data []byte) step {
	if !r.greeted {
		switch {
		case data[0] == tlsHandshake:
			return encrypted("Turn off TLS in the client: use amqp:// in place of amqps://.")
		case !strings.HasPrefix(amqpGreeting, string(data[:min(len(data), len(amqpGreeting))])):
			return notUnderstood("AMQP 0-9-1")
		case len(data) < len(amqpGreeting):
			return step{}
		}
		r.greeted = true
		return step{size: len(amqpGreeting)}
	}
	channel, payload, next := r.frame(data)
	switch {
	case next.size == 0, data[0] == amqpHeartbeat:
		return next
	case data[0] == amqpMethod:
		call := r.method(channel, payload)
		if call != nil && call == channel.publishing {
			return step{size: next.size, starts: call}
		}
		return asking(next.size, call)
	case data[0] == amqpContentHeader:
		payload.take(2 + 2) // the class and the weight
		channel.bodyLeft = payload.bigEndian(8)
	default:
		channel.bodyLeft -= min(channel.bodyLeft, uint64(next.size-amqpFrameHeader-1))
	}
	if channel.bodyLeft == 0 {
		next.told, channel.publishing = channel.publishing, nil
	}
	return next
}

// method reads a method of the client. It returns nil for housekeeping.
func (r *amqpReader) method(c *amqpChannel, args fields) (call *Call) {
	const reserved = 2
	switch method := args.bigEndian(4); method {
	case amqpOpen:
		r.forget(c)
	case amqpConfirmSelect:
		c.confirms = true
	case amqpTxSelect:
		c.inTx = true
	case amqpConsume:
		args.take(reserved)
		c.queue = args.short()
		r.consumers[amqpKey[string]{c.id, args.short()}] = c.queue
	case amqpCancel:
		delete(r.consumers, amqpKey[string]{c.id, args.short()})
	case amqpGet:
		args.take(reserved)
		c.queue = args.short()
		c.asked = newCall(Asked, Receives, "basic.get", c.queue)
		return c.asked
	case amqpCommit, amqpRollback:
		c.asked = newCall(Asked, Commits, "tx.commit")
		if method == amqpRollback {
			c.asked = newCall(Asked, RollsBack, "tx.rollback")
		}
		c.asked.Within = c.transaction.end()
		return c.asked
	case amqpPublish:
		args.take(reserved)
		call = newCall(Told, Publishes, "basic.publish", args.short(), args.short()) // the exchange and the key
		if c.confirms {
			c.published++
			call.Form, r.unconfirmed[amqpKey[uint64]{c.id, c.published}] = Asked, call
		} else {
			c.publishing = call
		}
	case amqpAck:
		call = newCall(Told, Acknowledges, "basic.ack", r.settle(c, args))
	case amqpNack:
		call = newCall(Told, Rejects, "basic.nack", r.settle(c, args))
	case amqpReject:
		call = newCall(Told, Rejects, "basic.reject", r.settle(c, args))
	}
	if call != nil && c.inTx {
		call.Effect = Writes
		c.transaction.add(call.Shape, true)
	}
	return call
}

// settle returns the queue from which a delivery came.
func (r *amqpReader) settle(c *amqpChannel, args fields) (queue string) {
	key := amqpKey[uint64]{c.id, args.bigEndian(8)}
	queue, known := r.deliveries[key]
	if delete(r.deliveries, key); !known {
		return c.queue
	}
	return queue
}

func (r *amqpReader) deliver(c *amqpChannel, tag uint64, queue string) {
	if len(r.deliveries) >= maxTracked { // some consumers never acknowledge
		clear(r.deliveries)
	}
	r.deliveries[amqpKey[uint64]{c.id, tag}] = queue
}

func (r *amqpReader) forget(c *amqpChannel) {
	delete(r.channels, c.id)
	maps.DeleteFunc(r.unconfirmed, func(key amqpKey[uint64], _ *Call) bool { return key.channel == c.id })
	maps.DeleteFunc(r.consumers, func(key amqpKey[string], _ string) bool { return key.channel == c.id })
}

func (r *amqpReader) reply(data []byte) step {
	c, args, next := r.frame(data)
	if next.size == 0 || data[0] != amqpMethod {
		return next
	}
	switch method := args.bigEndian(4); method {
	case amqpConsumeOK: // it has the tag, if the client left the choice to the broker
		if key := (amqpKey[string]{c.id, args.short()}); r.consumers[key] == "" {
			r.consumers[key] = c.queue
		}
	case amqpDeliver:
		queue := r.consumers[amqpKey[string]{c.id, args.short()}]
		r.deliver(c, args.bigEndian(8), queue)
		return delivering(next.size, "basic.deliver", queue)
	case amqpGetOK:
		r.deliver(c, args.bigEndian(8), c.queue)
		fallthrough
	case amqpGetEmpty, amqpCommitOK, amqpRollbackOK:
		next, c.asked = answering(next.size, c.asked, Result{Empty: method == amqpGetEmpty}), nil
	case amqpAck, amqpNack:
		tag, multiple := args.bigEndian(8), args.bigEndian(1)&1 != 0
		next.answers = r.confirm(c, tag, multiple, Result{Failed: method == amqpNack})
	case amqpClose: // the broker's way to report an error
		next = answering(next.size, c.asked, Result{Failed: true})
		next.answers = append(next.answers, r.confirm(c, 0, true, Result{Failed: true})...)
		r.forget(c)
	case amqpCloseOK:
		r.forget(c)
	}
	return next
}

// confirm returns the publishes that an ack or a nack of the broker answers. With multiple, tag 0 means all.
func (r *amqpReader) confirm(c *amqpChannel, tag uint64, multiple bool, result Result) (answers []answer) {
	first, last := tag, min(tag, c.published)
	if multiple {
		if first = c.confirmed + 1; tag == 0 {
			last = c.published
		}
	}
	if first == c.confirmed+1 {
		c.confirmed = max(c.confirmed, last)
	}
	for number := first; number <= last; number++ {
		if key := (amqpKey[uint64]{c.id, number}); r.unconfirmed[key] != nil {
			answers = append(answers, answer{r.unconfirmed[key], result})
			delete(r.unconfirmed, key)
		}
	}
	return answers
}
