package queue

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"seckillctl/server/internal/testbed"
)

func TestAMessageComesAgainUntilItIsHandled(t *testing.T) {
	q, err := Open(testbed.StartNATS(t))
	testbed.Must(t, err)
	defer q.Close()
	if err := q.Publish(t.Context(), []byte("early")); err == nil {
		t.Error("a message was confirmed with no stream to hold it")
	}
	testbed.Must(t, q.Declare(t.Context()))
	testbed.Must(t, q.Publish(t.Context(), []byte("order")))
	testbed.Must(t, q.Declare(t.Context())) // as after a restart
	depth := func() int64 {
		depth, err := q.Depth(t.Context())
		testbed.Must(t, err)
		return depth
	}

	ctx, stop := context.WithTimeout(t.Context(), 10*redeliverAfter)
	defer stop()
	var deliveries []string
	testbed.Must(t, q.Consume(ctx, func(messages [][]byte) error {
		testbed.Equal(t, "depth with the message in hand", depth(), 1)
		if deliveries = append(deliveries, string(messages[0])); len(deliveries) == 1 {
			return errors.New("not now")
		}
		stop()
		return nil
	}))
	testbed.Equal(t, "deliveries", fmt.Sprint(deliveries), "[order order]")
	testbed.Await(t, "the acknowledgement", func() bool { return depth() == 0 })
}
