// Package queue carries won orders and item visits to the worker, at least once.
package queue

import (
	"context"
	"log/slog"
	"time"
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
	// Depth counts the messages that are not yet acknowledged. It is never zero while any consumer holds one,
	// but RabbitMQ counts all that one consumer holds as one.
	Depth(ctx context.Context) (int64, error)
	Close()
}

// Topic is one of the queues on a broker. Each has its own messages, so that none waits behind another's.
type Topic string

// The topics.
const (
	Orders Topic = "orders"
	Visits Topic = "visits"
)

const (
	consumerName = "writer"

	prefetch       = 512
	redeliverAfter = 2 * time.Second
	confirmTimeout = time.Second
	// retryDelay keeps a handler that always fails from spinning, where the broker has no timer of its own.
	retryDelay = 250 * time.Millisecond
)

// name is the name of the topic's stream or queue on the broker.
func (l Topic) name() string { return "seckill-" + string(l) }

// driver is how one kind of broker is reached.
type driver struct {
	options []string            // of its URL, beyond those of TLS
	check   func(address) error // of the rest of its URL; may be nil
	open    func(address, Topic) (Queue, error)
}

var drivers = map[string]driver{
	"nats": natsDriver, "tls": natsDriver,
	"amqp": rabbitMQDriver, "amqps": rabbitMQDriver,
	"redis": streamsDriver, "rediss": streamsDriver,
	"kafka": kafkaDriver,
}

// Check reports what is wrong with a URL, and connects to nothing. No error holds the password.
func Check(url string) error {
	_, err := parse(url)
	return err
}

// Open prepares to use the broker that the URL names, which need not be up.
func Open(url string, topic Topic) (Queue, error) {
	at, err := parse(url)
	if err != nil {
		return nil, err
	}
	return drivers[at.Scheme].open(at, topic)
}

func noteRedelivery(count int) {
	if count > 0 {
		slog.Info("messages came again", "count", count)
	}
}
