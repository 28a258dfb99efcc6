package proxy

// Protocol is a wire protocol whose calls can be read.
type Protocol string

// The protocols.
const (
	Redis    Protocol = "redis"
	MySQL    Protocol = "mysql"
	Postgres Protocol = "postgres"
	AMQP     Protocol = "rabbitmq"
	NATS     Protocol = "nats"
)

var readers = map[Protocol]func() reader{
	Redis:    newRedisReader,
	MySQL:    newMySQLReader,
	Postgres: newPostgresReader,
	AMQP:     newAMQPReader,
	NATS:     newNATSReader,
}

// IsKnown reports whether the protocol has a reader. An Observer hears nothing of a connection without one.
func (p Protocol) IsKnown() bool { return readers[p] != nil }

// These limit the memory of an observed connection. Each direction holds at most maxHeld bytes and one chunk.
// Each list or map of a reader has at most maxTracked entries, each with at most three short texts.
const (
	maxHeld    = 1 << 20
	maxHead    = 256 << 10 // how much of one message is read; the rest passes unread
	maxTracked = 1 << 14
)

// reader finds the calls on one connection. Each method gets the bytes of its direction that no step has covered yet,
// of which there is at least one, and must not keep them. The methods are never called at once.
type reader interface {
	request(data []byte) step
	reply(data []byte) step
}

// step is what to do with the next bytes. The zero value waits for more of them.
type step struct {
	size     int      // it may reach past the bytes that have come
	hold     bool     // the bytes belong to the next step, and must not be sent before its hooks
	starts   *Call    // a request starts with these bytes
	told     *Call    // a request with no reply ends with them
	answers  []answer // these replies end with them, or this delivery starts
	obstacle *obstacle
}

type answer struct {
	call   *Call
	result Result
}

// obstacle is why a connection cannot be read any further.
type obstacle struct{ why, fix string }

func unreadable(why, fix string) step { return step{obstacle: &obstacle{why, fix}} }

func notUnderstood(protocol string) step {
	return unreadable("The connection carries bytes that are not understood as the "+protocol+" protocol.",
		"Check the kind of the part, and turn off TLS and compression in the client.")
}

func encrypted(fix string) step { return unreadable("The connection uses TLS.", fix) }

func tooManyTracked() step {
	return unreadable("The connection has too many open calls or prepared statements to follow.",
		"Make the client's pipelines or its statement cache smaller.")
}

// tlsHandshake is the first byte that a TLS client sends.
const tlsHandshake = 22

// head returns as much of a message as is ever read, or false if that has not come yet.
func head(data []byte, size int) ([]byte, bool) {
	size = min(size, maxHead)
	return data[:min(size, len(data))], len(data) >= size
}

// asking is the step for a whole request. The call is nil for housekeeping.
func asking(size int, call *Call) step {
	if call != nil && call.Form == Told {
		return step{size: size, starts: call, told: call}
	}
	return step{size: size, starts: call}
}

// answering is the step for the end of a reply. The call is nil for housekeeping.
func answering(size int, call *Call, result Result) step {
	if call == nil {
		return step{size: size}
	}
	return step{size: size, answers: []answer{{call, result}}}
}

func delivering(size int, command string, names ...string) step {
	return answering(size, newCall(Delivered, Receives, command, names...), Result{})
}

// transaction remembers the statement by which an open transaction is known.
type transaction struct {
	shape string
	wrote bool
}

func (t *transaction) add(shape string, writes bool) {
	if t.shape == "" || writes && !t.wrote {
		t.shape, t.wrote = shape, writes
	}
}

func (t *transaction) end() (within string) {
	within, *t = t.shape, transaction{}
	return within
}
