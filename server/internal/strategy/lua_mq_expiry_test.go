package strategy

import (
	"context"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/unit"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/consumer"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

// direct hands what is published straight to the writer.
type direct struct {
	queue.Queue
	consumer.Writer
}

func (d direct) Publish(ctx context.Context, messages ...[]byte) error {
	bySale, _ := ledger.Unpack(messages)
	_, err := d.Write(ctx, bySale[1])
	return err
}

// The design must fail by its flaws alone: with one instance and no race, the units come back.
func TestLuaMQRestocksButNeverClearsItsSoldOutFlag(t *testing.T) {
	for state, payWithin := range map[sale.State]time.Duration{sale.Cancelled: 0, sale.Expired: time.Millisecond} {
		t.Run(string(state), func(t *testing.T) {
			ctx, store, db := t.Context(), testbed.StartRedis(t), testbed.Got(ledger.Open(testbed.LedgerURL(t), 2))(t)
			t.Cleanup(func() { _ = db.Close() })
			p := Parts{
				Sale: sale.Sale{ID: 1, Stock: 2, PayWithin: payWithin}, Left: 2, Selling: func() bool {
					return true
				}, Ledger: db,
				Settings: settings.Settings{Orders: settings.Orders{SweepEvery: unit.Duration(10 * time.Millisecond)}},
				Redis:    func() redis.UniversalClient { return store.Client },
			}
			testbed.Must(t, db.Migrate(ctx))
			testbed.Got(db.CreateSale(ctx, p.Sale))(t)
			worker := luaMQ.NewWorker(p)
			testbed.Must(t, worker.Prepare(ctx))
			p.Queue = direct{Writer: worker.(consumer.Writer)}
			sweepless := p
			sweepless.Sale.PayWithin = 0
			seller := luaMQ.NewSeller(ctx, sweepless)
			testbed.Equal(t, "ann",
				testbed.Got(seller.Buy(ctx, sale.Order{ID: "a", Buyer: "ann", Quantity: 2}))(t), sale.Won)
			testbed.Equal(t, "bob",
				testbed.Got(seller.Buy(ctx, sale.Order{ID: "b", Buyer: "bob", Quantity: 1}))(t), sale.SoldOut)

			if luaMQ.NewSeller(ctx, p); state == sale.Cancelled {
				testbed.Must(t, seller.(sale.Canceller).Cancel(ctx, "a"))
			}
			testbed.Await(t, "the claim to go", func() bool {
				return testbed.Got(seller.Status(ctx, "ann"))(t) == sale.Status{}
			})
			testbed.Equal(t, "state", testbed.Got(db.Order(ctx, 1, "a"))(t).State, state)
			testbed.Equal(t, "stock", store.Get(ctx, p.Sale.Key("stock")).Val(), "2")
			testbed.Equal(t, "unfinished", testbed.Got(db.Unfinished(ctx, 1))(t), 0)
			testbed.Equal(t, "flag", seller.SoldOut(), true)
		})
	}
}

func TestLuaMQDoesNotDenyAWinThatItCannotLookUp(t *testing.T) {
	ctx, store, db := t.Context(), testbed.StartRedis(t), testbed.Got(ledger.Open(testbed.LedgerURL(t), 1))(t)
	t.Cleanup(func() { _ = db.Close() })
	testbed.Must(t, db.Migrate(ctx))
	p := Parts{Sale: sale.Sale{ID: 1}, Ledger: db, Redis: func() redis.UniversalClient { return store.Client }}
	seller := luaMQ.NewSeller(ctx, p)
	testbed.Must(t, store.Set(ctx, p.Sale.Key("claim:ann"), "a", 0).Err())
	testbed.Equal(t, "status", testbed.Got(seller.Status(ctx, "ann"))(t), sale.Status{OrderID: "a"})
	store.Kill()
	if status, err := seller.Status(ctx, "ann"); err == nil {
		t.Errorf("without Redis, the status is %+v", status)
	}
}
