// Package transport exchanges prebuilt requests for replies, on a connection that its caller owns.
// It never sends a request twice, which every general HTTP client may do.
//
// To add a protocol, implement stream in a file of its own, and add a line to protocols.
package transport

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// Protocol is the name of a way to carry requests.
type Protocol string

// The protocols.
const (
	HTTP1 Protocol = "http1" // HTTP/1.1, with one request at a time on each connection
	HTTP2 Protocol = "http2" // over TLS with ALPN, or in cleartext with prior knowledge
)

// protocols has a line for each protocol. Its function is called once for each endpoint of a pool, so the streams that
// it makes can share what they learn about that server, or share a connection to it.
var protocols = map[Protocol]func(Endpoint) (newStream func() stream){
	HTTP1: newHTTP1,
	HTTP2: newHTTP2,
}

// ProtocolNames lists the protocols.
func ProtocolNames() (names []string) {
	for _, protocol := range slices.Sorted(maps.Keys(protocols)) {
		names = append(names, string(protocol))
	}
	return names
}

// stream carries the requests of one Conn to one endpoint, one at a time. Only close may be called concurrently.
type stream interface {
	// connect comes first, and may come again after close. It must reach the server through Endpoint.dial.
	connect(ctx context.Context) error

	// usable reports whether the stream can take another request. It may spend half the timeout on finding out.
	usable(now time.Time, timeout time.Duration) bool

	// exchange sends the request exactly once, reads the reply, and returns the time at which it ended. The request is
	// written as HTTP/1.1 text, which any other protocol translates. A successful exchange must not allocate.
	exchange(request []byte, into *inbox, deadline time.Time) (time.Time, error)

	// close releases the stream, and makes an exchange that is under way fail at once. It may be called twice.
	close()
}

// holder is a stream that can send the ends of many requests together.
type holder interface {
	// holdFor makes the next exchange keep back the end of its request, until a call of gate has returned.
	holdFor(gate func())
}

// ErrRefused says that the server has surely not begun to process a request.
var ErrRefused = errors.New("the server refused the stream")

// MaxBody is the largest reply that is read.
const MaxBody = 1 << 20

// Why a reply could not be read, besides os.ErrDeadlineExceeded.
var (
	ErrMalformed = errors.New("what came is not valid HTTP")
	ErrTooLarge  = errors.New("the reply is too large")
	ErrCutShort  = errors.New("the connection ended before the reply was complete")
)

// BadReply is an exchange in which bytes came, but no whole reply. Its text leaves them out, since they may be secret.
type BadReply struct {
	Why  error
	Came []byte // the start of them, valid until the next exchange
}

func (b *BadReply) Error() string { return b.Why.Error() }

func (b *BadReply) Unwrap() error { return b.Why }
