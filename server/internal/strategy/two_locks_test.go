package strategy

import (
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

// annHoldsTheOnlyUnit starts a sale of one unit on real stores, and sells it as order "a".
func annHoldsTheOnlyUnit(t *testing.T, design Strategy, payWithin time.Duration) (*pairSeller, pairWorker) {
	ctx, store, db := t.Context(), testbed.StartRedis(t), testbed.Got(ledger.Open(testbed.LedgerURL(t), 2))(t)
	t.Cleanup(func() { _ = db.Close() })
	p := Parts{
		Sale: sale.Sale{ID: 1, Stock: 1, PayWithin: payWithin}, Selling: func() bool { return true }, Ledger: db,
		Redis: func() redis.UniversalClient { return store.Client },
	}
	testbed.Must(t, db.Migrate(ctx))
	testbed.Got(db.CreateSale(ctx, p.Sale))(t)
	seller, worker := design.NewSeller(ctx, p).(*pairSeller), design.NewWorker(p).(pairWorker)
	testbed.Must(t, worker.Prepare(ctx))
	wantBuy(t, seller, "a", "ann", sale.Won)
	wantBuy(t, seller, "b", "bob", sale.SoldOut)
	return seller, worker
}

func wantBuy(t *testing.T, s sale.Seller, id, buyer string, want sale.Outcome) {
	t.Helper()
	testbed.Equal(t, buyer, testbed.Got(s.Buy(t.Context(), sale.Order{ID: id, Buyer: buyer, Quantity: 1}))(t), want)
}

func TestTheTwoLocksDesignsDifferInWhatACancellationTakesFirst(t *testing.T) {
	for _, c := range []struct {
		design        Strategy
		first, second string
	}{{twoLocks, "lock:ann", "lock"}, {twoLocksDeadlock, "lock", "lock:ann"}} {
		t.Run(c.design.Name, func(t *testing.T) {
			seller, _ := annHoldsTheOnlyUnit(t, c.design, 0)
			ctx, store, key := t.Context(), seller.Redis(), seller.Sale.Key
			testbed.Must(t, store.Set(ctx, key(c.second), "another request", 0).Err())
			var cancelling sync.WaitGroup
			var err error
			cancelling.Go(func() { err = seller.Cancel(ctx, "a") })
			testbed.Await(t, "the first lock", func() bool { return store.Exists(ctx, key(c.first)).Val() == 1 })
			wantBuy(t, seller, "b", "bob", sale.SoldOut)
			testbed.Must(t, store.Del(ctx, key(c.second)).Err())
			cancelling.Wait()
			testbed.Must(t, err)
			testbed.Equal(t, "unfinished", testbed.Got(seller.Ledger.Unfinished(ctx, 1))(t), 0)
			wantBuy(t, seller, "b", "bob", sale.Won)
		})
	}
}

func TestTwoLocksExpiresOrdersAndFinishesWhatACrashLeft(t *testing.T) {
	seller, worker := annHoldsTheOnlyUnit(t, twoLocks, time.Millisecond)
	ctx, db := t.Context(), seller.Ledger
	testbed.Await(t, "the order to expire", func() bool {
		testbed.Must(t, worker.sweep(ctx))
		return testbed.Got(db.Order(ctx, 1, "a"))(t).State == sale.Expired
	})
	wantBuy(t, seller, "b", "bob", sale.Won)
	testbed.Got(db.End(ctx, 1, []sale.Order{{ID: "b"}}, sale.Cancelled))(t)
	testbed.Must(t, worker.sweep(ctx))
	testbed.Equal(t, "unfinished", testbed.Got(db.Unfinished(ctx, 1))(t), 0)
}
