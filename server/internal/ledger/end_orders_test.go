package ledger

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (db contract) TestAnOrderEndsOnceAndItsBuyerMayBuyAgain(t *testing.T) {
	l := db.openSale(t, 5)
	store(t, l, entry("a", "ann", 2), entry("b", "bob", 1))
	testbed.Equal(t, "ended", end(t, l, sale.Cancelled, "a", "a", "unknown"), "a")
	testbed.Equal(t, "cancelled again", end(t, l, sale.Cancelled, "a"), "")
	testbed.Equal(t, "expired as well", end(t, l, sale.Expired, "a"), "")
	testbed.Equal(t, "paid too late", testbed.Got(l.Pay(t.Context(), saleID, "a", "p"))(t).State, sale.Cancelled)
	store(t, l, entry("a", "ann", 2)) // redelivered
	testbed.Equal(t, "stock", state(t, l).Stock, 4)
	testbed.Equal(t, "returned", state(t, l).Returned, 2)
	testbed.Equal(t, "status", testbed.Got(l.Status(t.Context(), saleID, "ann"))(t), sale.Status{})

	testbed.Equal(t, "rejects", len(store(t, l, entry("a2", "ann", 4))), 0)
	testbed.Equal(t, "live", named(testbed.Got(l.LiveOrders(t.Context(), saleID))(t)), "a2 b")
}

func (db contract) TestTheFirstPaymentIsFinal(t *testing.T) {
	l := db.openSale(t, 5)
	store(t, l, entry("a", "ann", 2))
	for _, payment := range []string{"first", "first", "second"} {
		paid := testbed.Got(l.Pay(t.Context(), saleID, "a", payment))(t)
		testbed.Equal(t, "order", paid, Record{
			Order: entry("a", "ann", 2).Order, Sale: saleID, State: sale.Paid, Payment: "first", Price: 100,
		})
	}
	testbed.Equal(t, "ended", end(t, l, sale.Expired, "a"), "")
	testbed.Equal(t, "a second order", len(store(t, l, entry("a2", "ann", 1))), 1)
	testbed.Equal(t, "stock", state(t, l).Stock, 3)
}

func (db contract) TestPaymentAndTwoSweepsRaceAndOneWins(t *testing.T) {
	const size = 60
	address := db.newDatabase(t)
	l, entries := openAt(t, address), crowd(size)
	create(t, l, sale.Sale{ID: saleID, Stock: size})
	store(t, l, entries...)

	var acknowledged, expired atomic.Int64
	payer, sweepers := openAt(t, address), []*Ledger{l, openAt(t, address)}
	for _, e := range entries {
		var racing sync.WaitGroup
		var told sale.State
		racing.Go(func() {
			_ = retry.UntilSuccess(t.Context(), "paying", func() error { // a busy database is no answer
				found, err := payer.Pay(t.Context(), saleID, e.ID, "p")
				if told = found.State; told == sale.Paid {
					acknowledged.Add(1)
				}
				return err
			})
		})
		for _, sweeper := range sweepers {
			racing.Go(func() {
				_ = retry.UntilSuccess(t.Context(), "expiring", func() error {
					ended, err := sweeper.End(t.Context(), saleID, []sale.Order{e.Order}, sale.Expired)
					expired.Add(int64(len(ended)))
					return err
				})
			})
		}
		racing.Wait()
		testbed.Equal(t, "what the payer was told", told, record(t, l, e.ID).State)
	}
	testbed.Equal(t, "winners", acknowledged.Load()+expired.Load(), size)
	testbed.Equal(t, "stock", state(t, l).Stock, expired.Load())
	testbed.Equal(t, "marks", int64(len(testbed.Got(l.PendingRestocks(t.Context(), saleID))(t))), expired.Load())
}

func (db contract) TestAnOrderIsUnfinishedFromItsDeadlineUntilItIsRestocked(t *testing.T) {
	l := openAt(t, db.newDatabase(t))
	for id, payWithin := range map[int64]time.Duration{saleID: moment, 2: time.Hour, 3: 0} {
		create(t, l, sale.Sale{ID: id, Stock: 5, PayWithin: payWithin})
		testbed.Got(l.StoreOrPark(t.Context(), id, crowd(2)))(t)
	}
	testbed.Got(l.Pay(t.Context(), saleID, "o1", "p"))(t)
	unfinished := func(id int64) int64 { return testbed.Got(l.Unfinished(t.Context(), id))(t) }
	testbed.Await(t, "the deadline", func() bool { return unfinished(saleID) > 0 })
	testbed.Equal(t, "overdue", named(testbed.Got(l.Overdue(t.Context(), saleID))(t)), "o0")
	testbed.Equal(t, "with time left, or no deadline", unfinished(2)+unfinished(3), 0)

	end(t, l, sale.Expired, "o0")
	pending := testbed.Got(l.PendingRestocks(t.Context(), saleID))(t)
	testbed.Equal(t, "owing", slices.Equal(pending, []sale.Order{crowd(1)[0].Order}), true)
	testbed.Equal(t, "unfinished", unfinished(saleID), 1)
	testbed.Must(t, l.MarkRestocked(t.Context(), saleID, pending))
	testbed.Equal(t, "unfinished once restocked", unfinished(saleID), 0)
}

func (db contract) TestNoOrderEndsDuringARebuild(t *testing.T) {
	l := db.openSale(t, 5)
	store(t, l, entry("a", "ann", 1))
	testbed.Must(t, l.RaiseEpoch(t.Context(), saleID, 1))
	_, err := l.End(t.Context(), saleID, []sale.Order{{ID: "a"}}, sale.Expired)
	wantError(t, err, ErrRebuilding)
	testbed.Must(t, l.MarkInstalled(t.Context(), saleID, 2))
	testbed.Equal(t, "ended after it", end(t, l, sale.Expired, "a"), "a")
}
