package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"seckillctl/server/internal/testbed"
)

// brokers each start an empty one, and give its URL.
var brokers = map[string]func(testing.TB) string{"nats": testbed.StartNATS}

// onEachBroker gives the test a way to connect, as another process would.
func onEachBroker(t *testing.T, test func(t *testing.T, open func(Lane) Queue)) {
	for name, start := range brokers {
		t.Run(name, func(t *testing.T) {
			url := start(t)
			test(t, func(lane Lane) Queue {
				q := testbed.Got(Open(url, lane))(t)
				t.Cleanup(q.Close)
				return q
			})
		})
	}
}

func depth(t *testing.T, q Queue) int64 {
	t.Helper()
	return testbed.Got(q.Depth(t.Context()))(t)
}

// consume hands each message to take, one at a time over all the queues, until the first is empty.
func consume(t *testing.T, take func(message string) error, queues ...Queue) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var consuming sync.WaitGroup
	var taking sync.Mutex
	defer consuming.Wait()
	defer stop()
	for _, q := range queues {
		consuming.Go(func() {
			err := q.Consume(ctx, func(messages [][]byte) (err error) {
				taking.Lock()
				defer taking.Unlock()
				for _, message := range messages {
					err = errors.Join(err, take(string(message)))
				}
				return err
			})
			if err != nil && ctx.Err() == nil {
				t.Error(err)
			}
		})
	}
	testbed.Await(t, "the acknowledgements", func() bool { return depth(t, queues[0]) == 0 })
}

func TestAMessageComesAgainUntilItIsHandled(t *testing.T) {
	onEachBroker(t, func(t *testing.T, open func(Lane) Queue) {
		q := open(Orders)
		if err := q.Publish(t.Context(), []byte("early")); err == nil {
			t.Error("a message was confirmed with nothing declared to hold it")
		}
		testbed.Must(t, q.Declare(t.Context()))
		testbed.Must(t, q.Publish(t.Context(), []byte("order")))
		testbed.Must(t, q.Declare(t.Context())) // as after a restart
		var deliveries []string
		consume(t, func(message string) error {
			testbed.Equal(t, "depth with the message in hand", depth(t, q), 1)
			if deliveries = append(deliveries, message); len(deliveries) == 1 {
				return errors.New("not now")
			}
			return nil
		}, q)
		testbed.Equal(t, "deliveries", fmt.Sprint(deliveries), "[order order]")
	})
}

func TestTwoConsumersEmptyOneLaneAndLeaveTheOther(t *testing.T) {
	onEachBroker(t, func(t *testing.T, open func(Lane) Queue) {
		orders, visits := open(Orders), open(Visits)
		testbed.Must(t, orders.Declare(t.Context()))
		testbed.Must(t, visits.Declare(t.Context()))
		testbed.Must(t, visits.Publish(t.Context(), []byte("visit")))
		var want, got []string
		for i := range 200 {
			want = append(want, fmt.Sprintf("%03d\n", i))
			testbed.Must(t, orders.Publish(t.Context(), []byte(want[i])))
		}
		testbed.Equal(t, "orders waiting", depth(t, orders), 200)
		consume(t, func(message string) error {
			got = append(got, message)
			return nil
		}, orders, open(Orders))
		slices.Sort(got)
		testbed.Equal(t, "messages, each at least once", fmt.Sprint(slices.Compact(got)), fmt.Sprint(want))
		testbed.Equal(t, "visits waiting", depth(t, visits), 1)
	})
}

func TestOpenRefusesOtherSchemes(t *testing.T) {
	for _, url := range []string{"", "127.0.0.1", "smtp://127.0.0.1"} {
		if _, err := Open(url, Orders); err == nil {
			t.Errorf("%q was accepted", url)
		}
	}
}
