package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"seckillctl/server/internal/batch"
)

const maxUnacked = 20_000

type natsQueue struct {
	conn       *nats.Conn
	stream     jetstream.JetStream
	name       string // of the stream and its one subject
	connectErr atomic.Pointer[error]
}

var natsDriver = driver{options: []string{"addr"}, open: openNATS}

func openNATS(at address, topic Topic) (Queue, error) {
	q := &natsQueue{name: topic.name()}
	// Without a reconnect buffer a publish fails while the broker is unreachable, instead of arriving at some later
	// time.
	options := []nats.Option{
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.ReconnectBufSize(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(100 * time.Millisecond), nats.ReconnectJitter(0, 0), nats.Timeout(time.Second),
		// By default a silent connection is kept for minutes.
		nats.PingInterval(time.Second), nats.MaxPingsOutstanding(3),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) { q.connectErr.Store(&err) }),
	}
	if at.tls != nil {
		options = append(options, nats.Secure(at.tls))
	}
	if password, ok := at.User.Password(); ok {
		options = append(options, nats.UserInfo(at.User.Username(), password))
	} else if at.User != nil {
		options = append(options, nats.Token(at.User.Username()))
	}
	var err error
	if q.conn, err = nats.Connect(strings.Join(at.hosts(), ","), options...); err != nil {
		return nil, fmt.Errorf("cannot connect to NATS: %w", err)
	}
	q.stream, err = jetstream.New(q.conn, jetstream.WithPublishAsyncTimeout(confirmTimeout),
		jetstream.WithDefaultTimeout(confirmTimeout))
	if err != nil {
		q.conn.Close()
		return nil, err
	}
	return q, nil
}

// explain replaces the client's error about its reconnect buffer with the reason for the lost connection.
func (q *natsQueue) explain(err error) error {
	if !errors.Is(err, nats.ErrReconnectBufExceeded) {
		return err
	}
	var connectErr error
	if last := q.connectErr.Load(); last != nil {
		connectErr = *last
	}
	return fmt.Errorf("cannot connect to NATS: %w", cmp.Or(q.conn.LastError(), connectErr, nats.ErrDisconnected))
}

func (q *natsQueue) Declare(ctx context.Context) error {
	err := q.declareStream(ctx)
	if err != nil {
		return fmt.Errorf("cannot declare the NATS stream: %w", q.explain(err))
	}
	_, err = q.stream.CreateOrUpdateConsumer(ctx, q.name, jetstream.ConsumerConfig{
		Durable: consumerName, AckPolicy: jetstream.AckExplicitPolicy, AckWait: redeliverAfter,
		MaxAckPending: maxUnacked,
	})
	return err
}

// declareStream keeps the replicas that an operator has given the stream. An update that names none scales it down to
// one.
func (q *natsQueue) declareStream(ctx context.Context) error {
	config := jetstream.StreamConfig{
		Name: q.name, Subjects: []string{q.name}, Retention: jetstream.WorkQueuePolicy, Storage: jetstream.FileStorage,
	}
	existing, err := q.stream.Stream(ctx, q.name)
	if err == nil {
		config.Replicas = existing.CachedInfo().Config.Replicas
	} else if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	_, err = q.stream.CreateOrUpdateStream(ctx, config)
	return err
}

func (q *natsQueue) Publish(ctx context.Context, messages ...[]byte) error {
	confirmations := make([]jetstream.PubAckFuture, len(messages))
	for i, message := range messages {
		var err error
		if confirmations[i], err = q.stream.PublishAsync(q.name, message, jetstream.WithRetryAttempts(0)); err != nil {
			return q.explain(err)
		}
	}
	for _, confirmation := range confirmations {
		select {
		case <-confirmation.Ok():
		case err := <-confirmation.Err():
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (q *natsQueue) Consume(ctx context.Context, handle func([][]byte) error) error {
	consumer, err := q.stream.Consumer(ctx, q.name, consumerName)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	arrived := make(chan jetstream.Msg, prefetch)
	consuming, err := consumer.Consume(func(message jetstream.Msg) {
		select {
		case arrived <- message:
		case <-ctx.Done():
		}
	}, jetstream.PullMaxMessages(prefetch), jetstream.PullExpiry(redeliverAfter),
		jetstream.PullHeartbeat(redeliverAfter/4))
	if err != nil {
		return err
	}
	defer consuming.Stop()

	for {
		select {
		case <-ctx.Done():
			return nil
		case <-consuming.Closed():
			return errors.New("NATS ended the subscription")
		case first := <-arrived:
			deliver(batch.Gather(first, arrived, prefetch), handle)
		}
	}
}

func deliver(messages []jetstream.Msg, handle func([][]byte) error) {
	bodies, again := make([][]byte, len(messages)), 0
	for i, message := range messages {
		bodies[i] = message.Data()
		if meta, err := message.Metadata(); err == nil && meta.NumDelivered > 1 {
			again++
		}
	}
	noteRedelivery(again)
	if handle(bodies) == nil {
		for _, message := range messages {
			_ = message.Ack() // a lost acknowledgement only makes the message come again
		}
	}
}

// Depth leaves out what is acknowledged. NATS 2.9 keeps such a message for good if it is killed before removing it.
func (q *natsQueue) Depth(ctx context.Context) (int64, error) {
	var acknowledged uint64 // read first, so that it can only be too low
	if consumer, err := q.stream.Consumer(ctx, q.name, consumerName); err == nil {
		acknowledged = consumer.CachedInfo().AckFloor.Stream
	} else if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return 0, fmt.Errorf("cannot read the queue's depth: %w", q.explain(err))
	}
	stream, err := q.stream.Stream(ctx, q.name)
	if err != nil {
		return 0, fmt.Errorf("cannot read the queue's depth: %w", q.explain(err))
	}
	state := stream.CachedInfo().State
	if acknowledged > state.LastSeq { // the stream has lost its end, and what it holds may never be delivered
		return int64(state.Msgs), nil
	}
	return int64(min(state.Msgs, state.LastSeq-acknowledged)), nil
}

func (q *natsQueue) Close() {
	_ = q.conn.FlushTimeout(confirmTimeout) // if this fails, the messages are only redelivered
	q.conn.Close()
}
