package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"seckillctl/internal/platform/wait"
	"seckillctl/server/internal/batch"
	"seckillctl/server/internal/retry"
)

const (
	pollEvery = 20 * time.Millisecond
	linger    = 100 * time.Millisecond
)

// rabbitMQ is a durable classic queue.
//
// AMQP has no count of the messages that are delivered and not acknowledged, but it has one of the consumers. So a
// worker is subscribed only while it has work, and leaves by closing its channel, which removes the consumer and
// puts back whatever it held in one step. No ready message and no consumer then means that nothing is left.
type rabbitMQ struct {
	at   address
	name string
	// A broker that is short of memory stops reading from connections that publish.
	publishing, asking connection
}

var rabbitMQDriver = driver{open: openRabbitMQ, check: func(at address) error {
	if _, err := amqp.ParseURI(at.String()); err != nil {
		return errors.New("it must be amqp://USER:PASSWORD@HOST:PORT/VHOST")
	}
	return nil
}}

func openRabbitMQ(at address, topic Topic) (Queue, error) {
	return &rabbitMQ{at: at, name: topic.name(), publishing: connection{at: at}, asking: connection{at: at}}, nil
}

// Declare ends by making and deleting another queue. RabbitMQ 3.10 can answer a declaration up to 2 s before its
// outcome is on disk, and a crash then loses the queue with all its confirmed messages. A later change syncs it.
func (q *rabbitMQ) Declare(context.Context) error {
	s, err := q.asking.session()
	if err != nil {
		return err
	}
	scratch := q.name + "-sync"
	for _, name := range []string{q.name, scratch} {
		err := s.ask(func() error {
			// A virtual host may default to quorum queues, which drop a message that comes again too often.
			_, err := s.channel.QueueDeclare(name, true, false, false,
				false, amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeClassic})
			return err
		})
		if err != nil {
			return fmt.Errorf("cannot declare the RabbitMQ queue: %w", err)
		}
	}
	return s.ask(func() error {
		_, err := s.channel.QueueDelete(scratch, false, false, false)
		return err
	})
}

// Publish uses its own timeout and not ctx, because a cancellation would close the connection that other callers share.
func (q *rabbitMQ) Publish(ctx context.Context, messages ...[]byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s, err := q.publishing.session()
	if err != nil {
		return err
	}
	return s.withTimeout(func() (err error) {
		const mandatory = true
		confirmations := make([]*amqp.DeferredConfirmation, len(messages))
		for i, message := range messages {
			persistent := amqp.Publishing{DeliveryMode: amqp.Persistent, Body: message}
			confirmations[i], err = s.channel.PublishWithDeferredConfirm("", q.name, mandatory, false, persistent)
			if err != nil {
				return err
			}
		}
		for _, confirmation := range confirmations {
			if !confirmation.Wait() {
				return errors.New("RabbitMQ did not confirm a message")
			}
		}
		return s.routed()
	})
}

func (q *rabbitMQ) Consume(ctx context.Context, handle func([][]byte) error) error {
	consuming := connection{at: q.at}
	defer consuming.close()
	retry.Repeat(ctx, "consuming "+q.name, pollEvery, func(ctx context.Context) error {
		s, err := consuming.session()
		if err != nil {
			return err
		}
		if counts, err := s.inspect(q.name); err != nil || counts.Messages == 0 {
			return err
		}
		return q.drain(ctx, s, handle)
	})
	return nil
}

// drain stays subscribed until no message arrives for a while. Any failure drops the session, so that the broker
// redelivers all the messages that it held.
func (q *rabbitMQ) drain(ctx context.Context, s *session, handle func([][]byte) error) error {
	channel, arrived, err := q.subscribe(s)
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		select {
		case first, open := <-arrived:
			if !open {
				s.drop()
				return errors.New("RabbitMQ ended the subscription")
			}
			if err := q.deliver(ctx, s, channel, batch.Gather(first, arrived, prefetch), handle); err != nil {
				return err
			}
		case <-time.After(linger):
			return s.withTimeout(channel.Close)
		}
	}
	return nil
}

func (q *rabbitMQ) subscribe(s *session) (channel *amqp.Channel, _ <-chan amqp.Delivery, _ error) {
	var deliveries <-chan amqp.Delivery
	err := s.withTimeout(func() (err error) {
		if channel, err = s.conn.Channel(); err != nil {
			return err
		}
		if err = channel.Qos(prefetch, 0, false); err == nil {
			deliveries, err = channel.Consume(q.name, "", false, false, false, false, nil)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	arrived := make(chan amqp.Delivery, prefetch) // the client's channel is unbuffered; this one never fills
	go func() {
		defer close(arrived)
		for delivery := range deliveries {
			arrived <- delivery
		}
	}()
	return channel, arrived, nil
}

func (q *rabbitMQ) deliver(
	ctx context.Context, s *session, channel *amqp.Channel, deliveries []amqp.Delivery, handle func([][]byte) error,
) error {
	var bodies [][]byte
	var last uint64
	again := 0
	for _, delivery := range deliveries {
		if delivery.Acknowledger == nil { // read after the subscription ended
			break
		}
		if bodies, last = append(bodies, delivery.Body), delivery.DeliveryTag; delivery.Redelivered {
			again++
		}
	}
	noteRedelivery(again)
	const allUpTo, requeue = true, true
	if handle(bodies) != nil {
		wait.Sleep(ctx, retryDelay)
		return s.withTimeout(func() error { return channel.Nack(last, allUpTo, requeue) })
	}
	return s.withTimeout(func() error {
		if err := channel.Ack(last, allUpTo); err != nil {
			return err
		}
		// An acknowledgement has no reply. The reply to a later request shows that it arrived.
		_, err := channel.QueueDeclarePassive(q.name, true, false, false, false, nil)
		return err
	})
}

func (q *rabbitMQ) Depth(context.Context) (int64, error) {
	var counts amqp.Queue
	s, err := q.asking.session()
	if err == nil {
		counts, err = s.inspect(q.name)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot read the queue's depth: %w", err)
	}
	return int64(counts.Messages + counts.Consumers), nil
}

func (q *rabbitMQ) Close() {
	q.publishing.close()
	q.asking.close()
}
