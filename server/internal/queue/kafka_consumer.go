package queue

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"seckillctl/internal/platform/wait"
	"seckillctl/server/internal/retry"
)

// member is one worker in the consumer group.
type member struct {
	client *kgo.Client
	topic  string
	unseen map[int32]int64 // the first offset of each partition not yet delivered; Kafka marks no redelivery
}

func (q *kafka) Consume(ctx context.Context, handle func([][]byte) error) error {
	clientCtx, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	client, err := kgo.NewClient(slices.Concat(q.options, []kgo.Opt{
		kgo.WithContext(clientCtx), kgo.ConsumerGroup(q.group), kgo.ConsumeTopics(q.topic),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(), kgo.FetchMaxWait(confirmTimeout / 2),
	})...)
	if err != nil {
		return err
	}
	m := member{client, q.topic, map[int32]int64{}}
	retry.Repeat(ctx, "consuming "+q.topic, 0, func(ctx context.Context) error { return m.poll(ctx, handle) })

	leaving, cancel := context.WithTimeout(clientCtx, confirmTimeout)
	defer cancel()
	_ = client.LeaveGroupContext(leaving) // otherwise its session runs out
	end()
	client.Close()
	return nil
}

func (m member) poll(ctx context.Context, handle func([][]byte) error) error {
	fetches := m.client.PollRecords(ctx, prefetch)
	defer m.client.AllowRebalance()
	records := fetches.Records()
	if len(records) == 0 {
		return fetches.Err()
	}
	bodies, again := make([][]byte, len(records)), 0
	for i, record := range records {
		if bodies[i] = record.Value; record.Offset < m.unseen[record.Partition] {
			again++
		} else {
			m.unseen[record.Partition] = record.Offset + 1
		}
	}
	noteRedelivery(again)
	if handled := handle(bodies) == nil; !handled {
		m.rewind(records)
		wait.Sleep(ctx, retryDelay)
		return nil
	}
	committing, cancel := context.WithTimeout(context.WithoutCancel(ctx), confirmTimeout) // a shutdown lets it finish
	defer cancel()
	err := m.client.CommitRecords(committing, records...)
	if err != nil {
		m.rewind(records)
	}
	return err
}

// rewind has the records fetched again. Otherwise the next commit would cover them.
func (m member) rewind(records []*kgo.Record) {
	first := map[int32]kgo.EpochOffset{}
	for _, record := range slices.Backward(records) {
		first[record.Partition] = kgo.EpochOffset{Epoch: record.LeaderEpoch, Offset: record.Offset}
	}
	m.client.SetOffsets(map[string]map[int32]kgo.EpochOffset{m.topic: first})
}
