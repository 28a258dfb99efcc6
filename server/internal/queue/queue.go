// Package queue carries won orders, and lesser messages, to the writer, at least once.
package queue

import (
	"context"
	"errors"
	"strings"
)

// Queue is a durable message queue. It reconnects by itself, and is safe for concurrent use.
type Queue interface {
	// Declare creates what the queue needs on the broker, unless it is there.
	Declare(ctx context.Context) error
	// Publish returns nil once the broker has stored every message. After an error, any of them may still arrive.
	Publish(ctx context.Context, messages ...[]byte) error
	// Consume hands over the messages that are waiting, batch by batch, until ctx ends.
	// A batch is acknowledged if handle returns nil, and comes again otherwise.
	Consume(ctx context.Context, handle func(messages [][]byte) error) error
	// Depth counts the messages that are not yet acknowledged.
	Depth(ctx context.Context) (int64, error)
	Close()
}

// Lane is one of the queues on a broker. Each has its own messages, so that none waits behind another's.
type Lane string

// The lanes.
const (
	Orders Lane = "orders"
	Visits Lane = "visits"
)

// Open connects to the broker that the URL's scheme names.
func Open(url string, lane Lane) (Queue, error) {
	if strings.HasPrefix(url, "nats://") {
		return openNATS(url, lane)
	}
	return nil, errors.New("the queue's URL must start with nats://")
}
