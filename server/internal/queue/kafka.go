package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// kafka is a topic and its consumer group, whose committed offsets are the acknowledgements.
// It is experimental: it has run only against kfake, never a real broker.
type kafka struct {
	options      []kgo.Opt
	client       *kgo.Client
	admin        *kadm.Client
	topic, group string
}

var kafkaDriver = driver{
	options: []string{"addr", "sasl", "session_timeout", "tls"},
	open:    openKafka,
	check: func(at address) error {
		_, err := kafkaOptions(at)
		return err
	},
}

func openKafka(at address, topic Topic) (Queue, error) {
	options, err := kafkaOptions(at)
	if err != nil {
		return nil, err
	}
	// An idempotent producer never gives up on a record that it has sent; the ledger's keys absorb a repeat anyway.
	client, err := kgo.NewClient(slices.Concat(options, []kgo.Opt{
		kgo.DefaultProduceTopic(topic.name()), kgo.RequiredAcks(kgo.AllISRAcks()),
		kgo.DisableIdempotentWrite(), kgo.ProducerLinger(0),
		kgo.ProduceRequestTimeout(confirmTimeout), kgo.RecordDeliveryTimeout(confirmTimeout),
	})...)
	if err != nil {
		return nil, err
	}
	admin := kadm.NewClient(client)
	// Otherwise a silent connection is kept for 15 s, whatever the context says.
	admin.SetTimeoutMillis(int32(confirmTimeout.Milliseconds()))
	return &kafka{options, client, admin, topic.name(), topic.name() + "-" + consumerName}, nil
}

func (q *kafka) Declare(ctx context.Context) error {
	const brokersDefault = -1
	ctx, cancel := context.WithTimeout(ctx, redeliverAfter)
	defer cancel()
	// List the topic first, because the user may lack the right to create topics.
	topics, err := q.admin.ListTopics(ctx, q.topic)
	if err == nil && !topics.Has(q.topic) {
		_, err = q.admin.CreateTopic(ctx, brokersDefault, brokersDefault, nil, q.topic)
	}
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf(
			"the broker closed the connection; check the password, the SASL mechanism and the TLS setting: %w", err)
	}
	if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
		return fmt.Errorf("cannot declare the Kafka topic: %w", err)
	}
	return nil
}

func (q *kafka) Publish(ctx context.Context, messages ...[]byte) error {
	results := make(chan error, len(messages))
	for _, message := range messages {
		// A record whose context ends would fail those of other callers with it.
		q.client.TryProduce(context.WithoutCancel(ctx), kgo.SliceRecord(message), func(_ *kgo.Record, err error) {
			results <- err
		})
	}
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	for range messages {
		select {
		case err := <-results:
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return fmt.Errorf("no confirmation from Kafka: %w", ctx.Err())
		}
	}
	return nil
}

// Depth reads the end offsets last, so that concurrent activity can only raise the count.
func (q *kafka) Depth(ctx context.Context) (depth int64, _ error) {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	committed, err := q.admin.FetchOffsets(ctx, q.group)
	if errors.Is(err, kerr.GroupIDNotFound) {
		err = nil // nobody has consumed yet
	}
	starts, startsErr := q.admin.ListStartOffsets(ctx, q.topic)
	ends, endsErr := q.admin.ListEndOffsets(ctx, q.topic)
	if err := cmp.Or(err, committed.Error(), startsErr, starts.Error(), endsErr, ends.Error()); err != nil {
		return 0, fmt.Errorf("cannot read the queue's depth: %w", err)
	}
	if len(ends[q.topic]) == 0 {
		return 0, errors.New("the queue's topic is not on Kafka; a worker creates it when it starts")
	}
	for partition, end := range ends[q.topic] {
		done := max(committed[q.topic][partition].At, starts[q.topic][partition].Offset)
		if done > end.Offset {
			return 0, fmt.Errorf("partition %d of %s ends before its committed offset, so Kafka has lost messages",
				partition, q.topic)
		}
		depth += end.Offset - done
	}
	return depth, nil
}

func (q *kafka) Close() { q.client.Close() }
