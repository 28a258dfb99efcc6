package consumer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

type writerFunc func(context.Context, []ledger.Entry) (int, error)

func (f writerFunc) Write(ctx context.Context, entries []ledger.Entry) (int, error) {
	return f(ctx, entries)
}

// newConsumer serves sales 1 and 2, of ten units each, on real stores.
func newConsumer(t *testing.T) *Consumer {
	db, broker := testbed.Got(ledger.Open(testbed.LedgerURL(t), 4))(t), testbed.StartNATS(t)
	t.Cleanup(func() { _ = db.Close() })
	testbed.Must(t, db.Migrate(t.Context()))
	for _, id := range []int64{1, 2} {
		testbed.Got(db.CreateSale(t.Context(), sale.Sale{ID: id, Stock: 10}))(t)
	}
	open := func(topic queue.Topic) queue.Queue {
		q := testbed.Got(queue.Open(broker, topic))(t)
		t.Cleanup(q.Close)
		testbed.Must(t, q.Declare(t.Context()))
		return q
	}
	return &Consumer{Orders: open(queue.Orders), Visits: open(queue.Visits), Ledger: db,
		WriterOf: func(ctx context.Context, id int64) (Writer, error) {
			_, err := db.SaleState(ctx, id)
			return writerFunc(func(ctx context.Context, entries []ledger.Entry) (int, error) {
				stored, err := db.StoreOrPark(ctx, id, entries)
				return stored.New, err
			}), err
		}}
}

func run(t *testing.T, in *Consumer) {
	var running sync.WaitGroup
	running.Go(func() { in.Run(t.Context()) })
	t.Cleanup(running.Wait)
}

func awaitEmpty(t *testing.T, q queue.Queue) {
	t.Helper()
	testbed.Await(t, "the queue to empty", func() bool { return testbed.Got(q.Depth(t.Context()))(t) == 0 })
}

func message(saleID int64, orders int) []byte {
	m := sale.Message{Sale: saleID, Epoch: 1}
	for i := range orders {
		m.Orders = append(m.Orders, sale.Order{ID: fmt.Sprint(saleID, "-", i), Buyer: fmt.Sprint(i), Quantity: 1})
	}
	line, _ := json.Marshal(m)
	return append(line, '\n')
}

func TestOrdersGoToTheirSalesAndThoseOfNoSaleAreParkedOnce(t *testing.T) {
	in := newConsumer(t)
	run(t, in)
	for range 2 {
		testbed.Must(t,
			in.Orders.Publish(t.Context(), append(message(9, 1), message(1, 2)...), []byte("not JSON"), message(2, 3)))
		awaitEmpty(t, in.Orders)
		for id, want := range map[int64]int64{1: 8, 2: 7} {
			testbed.Equal(t, "stock", testbed.Got(in.Ledger.SaleState(t.Context(), id))(t).Stock, want)
		}
		reasons := map[string]int{}
		for _, p := range testbed.Got(in.Ledger.ListParked(t.Context()))(t) {
			testbed.Equal(t, "the sale of a stray", p.Sale, ledger.NoSale)
			reasons[p.Reason]++
		}
		testbed.Equal(t, "parked",
			fmt.Sprint(reasons), `map[not a message of a sale: "not JSON":1 sale 9 is not served:1]`)
	}
}

func TestASaleThatCannotBeLookedUpIsNotTakenForUnknown(t *testing.T) {
	in, failed := newConsumer(t), false
	writerOf := in.WriterOf
	in.WriterOf = func(ctx context.Context, id int64) (Writer, error) {
		if !failed {
			failed = true
			return nil, errors.New("the ledger is away")
		}
		return writerOf(ctx, id)
	}
	testbed.Must(t, in.Orders.Publish(t.Context(), message(1, 2)))
	run(t, in)
	awaitEmpty(t, in.Orders)
	testbed.Equal(t, "stock", testbed.Got(in.Ledger.SaleState(t.Context(), 1))(t).Stock, 8)
}

// watched counts how often its depth is asked for.
type watched struct {
	queue.Queue
	asked atomic.Int64
}

func (w *watched) Depth(ctx context.Context) (int64, error) {
	w.asked.Add(1)
	return w.Queue.Depth(ctx)
}

func TestVisitsWaitForOrdersOnlyIfToldTo(t *testing.T) {
	for _, ordersFirst := range []bool{true, false} {
		t.Run(fmt.Sprint(ordersFirst), func(t *testing.T) {
			in, held := newConsumer(t), make(chan struct{})
			orders, writerOf := &watched{Queue: in.Orders}, in.WriterOf
			in.Orders, in.Overload.OrdersFirst = orders, ordersFirst
			in.WriterOf = func(ctx context.Context, id int64) (Writer, error) {
				select {
				case <-held:
				case <-ctx.Done():
				}
				return writerOf(ctx, id)
			}
			testbed.Must(t, orders.Publish(t.Context(), message(1, 1)))
			testbed.Must(t, in.Visits.Publish(t.Context(), []byte("not JSON"), []byte(`[{"id":"v","item":1,"at":1}]`)))
			run(t, in)
			if ordersFirst {
				testbed.Await(t, "the visits to give way", func() bool { return orders.asked.Load() > 2 })
				testbed.Equal(t, "visits are waiting", testbed.Got(in.Visits.Depth(t.Context()))(t) > 0, true)
				close(held)
			}
			awaitEmpty(t, in.Visits)
			testbed.Equal(t, "the order waits", testbed.Got(orders.Depth(t.Context()))(t) == 1, !ordersFirst)
			testbed.Equal(t, "the visit is new",
				testbed.Got(in.Ledger.StoreVisits(t.Context(), []sale.Visit{{ID: "v"}}))(t), 0)
		})
	}
}

func TestASharedQueueIsStoredInTurn(t *testing.T) {
	in := newConsumer(t)
	in.Visits, in.Overload = in.Orders, settings.Overload{SharedQueue: true, OrdersFirst: true}
	var newVisits atomic.Int64 // when an order's turn comes
	writerOf := in.WriterOf
	in.WriterOf = func(ctx context.Context, id int64) (Writer, error) {
		stored, err := in.Ledger.StoreVisits(ctx, []sale.Visit{{ID: "before"}})
		if newVisits.Add(stored); err != nil {
			return nil, err
		}
		return writerOf(ctx, id)
	}
	testbed.Must(t, in.Orders.Publish(t.Context(),
		[]byte(`[{"id":"before"}]`), message(1, 2), message(2, 1), []byte(`[{"id":"after"}]`)))
	run(t, in)
	awaitEmpty(t, in.Orders)
	testbed.Equal(t, "visits that an order overtook", newVisits.Load(), 0)
	testbed.Equal(t, "the later visit is new",
		testbed.Got(in.Ledger.StoreVisits(t.Context(), []sale.Visit{{ID: "after"}}))(t), 0)
	for id, want := range map[int64]int64{1: 8, 2: 9} {
		testbed.Equal(t, "stock", testbed.Got(in.Ledger.SaleState(t.Context(), id))(t).Stock, want)
	}
	testbed.Equal(t, "parked", len(testbed.Got(in.Ledger.ListParked(t.Context()))(t)), 0)
}

// memoryQueue is a queue in memory, for tests on a virtual clock.
type memoryQueue struct {
	queue.Queue
	messages [][]byte
}

func (q *memoryQueue) Publish(_ context.Context, messages ...[]byte) error {
	q.messages = append(q.messages, messages...)
	return nil
}

func (q *memoryQueue) Consume(_ context.Context, handle func([][]byte) error) error {
	return handle(q.messages)
}

func TestTheWriterKeepsItsPaceForNewRowsOnly(t *testing.T) {
	for name, c := range map[string]struct {
		rate, largest int
		isNew         bool
		takes         time.Duration
	}{
		"paced":       {100, 5, true, 1950 * time.Millisecond}, // the first transaction uses the limiter's burst
		"slow":        {1, 1, true, 199 * time.Second},
		"redelivered": {100, 5, false, 0},
		"unpaced":     {0, 200, true, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			began, written, largest := time.Now(), 0, 0
			writer := writerFunc(func(_ context.Context, entries []ledger.Entry) (int, error) {
				if written, largest = written+len(entries), max(largest, len(entries)); c.isNew {
					return len(entries), nil
				}
				return 0, nil
			})
			in := &Consumer{
				Orders: &memoryQueue{messages: [][]byte{message(1, 200)}}, Ledger: new(ledger.Ledger),
				Overload: settings.Overload{WriterRate: c.rate},
				WriterOf: func(context.Context, int64) (Writer, error) { return writer, nil },
			}
			in.Run(t.Context())
			testbed.Equal(t, name+": rows, and the most at once", [2]int{written, largest}, [2]int{200, c.largest})
			testbed.Equal(t, name+": virtual time", time.Since(began).Round(time.Millisecond), c.takes)
		})
	}
}

func TestAFullVisitLogDropsAndNeverWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := &memoryQueue{}
		log := NewVisitLog(t.Context(), q)
		synctest.Wait()
		VisitLog(nil).Record(7)
		for range cap(log) + 1 {
			log.Record(7)
		}
		time.Sleep(visitsInterval)
		synctest.Wait()
		ids := map[string]bool{}
		for _, body := range q.messages {
			var visits []sale.Visit
			testbed.Must(t, json.Unmarshal(body, &visits))
			for _, visit := range visits {
				ids[visit.ID] = true
			}
		}
		testbed.Equal(t, "messages and visits", [2]int{len(q.messages), len(ids)},
			[2]int{cap(log) / visitsPerMessage, cap(log)})
	})
}
