package proxy

// Form says who starts a call, and whether it has a reply. The zero value is invalid.
type Form int

// The forms.
const (
	Asked     Form = iota + 1 // the client calls, and gets a reply
	Told                      // the client calls, and gets no reply
	Delivered                 // the broker calls the client
)

// Effect is what a call does to its store. The zero value is invalid.
type Effect int

// The effects.
const (
	Reads        Effect = iota + 1
	Writes              // inside a transaction, so it has no effect yet
	Commits             // the end of a transaction, or a write outside one
	RollsBack           // gives up a transaction
	Publishes           // adds a message to a queue
	Receives            // takes a message from a queue
	Acknowledges        // tells the broker that a message is done
	Rejects             // tells the broker that a message is not done
	Confirms            // waits until earlier writes are safe
)

// Call is one command, statement or message. It holds none of its values.
type Call struct {
	// Command is the name that a user knows, such as UPDATE or basic.publish.
	Command string
	// Shape is the call without its values, in one line of at most 300 bytes. It is the same for every buyer.
	Shape string
	// Within is, for the end of a transaction, the shape of its first write, or else of its first statement.
	Within string
	Form   Form
	Effect Effect
}

// Result is what a reply says. It is zero for a call that has no reply.
type Result struct {
	Empty  bool // nil, 0, no rows, no changed rows or no message
	Failed bool // an error
	NotRun bool // an error after which the client sends the call again, such as NOSCRIPT or MOVED
}

// Observer sees the calls on a connection, apart from housekeeping such as logins and pings. Many connections, and
// the two directions of each, call it at once.
//
// Before and After may block, which holds one direction of one connection. All that came before the call in that
// direction has been forwarded by then. If either returns false, the client is reset and nothing more is forwarded or
// reported, but the store still runs what it was sent. A call whose connection ends first gets no After.
type Observer interface {
	// Before is called before a request goes to the store. It is not called for a delivery.
	Before(call *Call) (proceed bool)
	// After gets the same pointer. It is called before the end of a reply or the start of a delivery goes to the
	// client. For a call with no reply, it is called after that call went to the store, and before the next one does.
	After(call *Call, result Result) (proceed bool)
	// Unreadable is called at most once for a connection, whose bytes pass unread from then on. Both texts are
	// sentences. The fix names the client's setting that would make the connection readable.
	Unreadable(why, fix string)
}
