package reference

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func TestOnlyAnOpenWindowSells(t *testing.T) {
	t.Parallel()
	past, future := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	for _, c := range []struct {
		name          string
		opens, closes time.Time
		want          sale.Outcome
		sold          int64
	}{
		{name: "no window", want: sale.Won, sold: 1},
		{name: "inside", opens: past, closes: future, want: sale.Won, sold: 1},
		{name: "early", opens: future, want: sale.Closed},
		{name: "late", closes: past, want: sale.Closed},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newShop(t, sale.Sale{Stock: 5, Opens: c.opens, Closes: c.closes})
			s.expect(order("a", "ann", 1), c.want)
			testbed.Equal(t, "stock", s.stock(), 5-c.sold)
			testbed.Equal(t, "claims", int64(s.claims()), c.sold)
			testbed.Equal(t, "outbox", s.outboxLength(), c.sold)
		})
	}
}

func TestABuyerWinsOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 2})
	s.expect(order("a1", "ann", 1), sale.Won)
	s.expect(order("a2", "ann", 1), sale.Duplicate)
	s.expect(order("b", "Ann", 1), sale.Won)
	s.expect(order("a3", "ann", 1), sale.Duplicate)
	testbed.Equal(t, "status", s.status("ann"), sale.Status{OrderID: "a1"})
}

func TestTheLastUnitsGoToOrdersThatFit(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	s.expect(order("a", "ann", 3), sale.Won)
	s.expect(order("b1", "bob", 3), sale.SoldOut)
	testbed.Equal(t, "stock after a refusal", s.stock(), 2)
	testbed.Equal(t, "claims after a refusal", s.claims(), 1)
	s.expect(order("b2", "bob", 2), sale.Won)
	s.expect(order("c", "cat", 1), sale.SoldOut)
	testbed.Equal(t, "stock", s.stock(), 0)
}

func TestABatchRunAgainAnswersTheSameAndTakesNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 3})
	orders := []sale.Order{
		order("a1", "ann", 2), order("a2", "ann", 1), order("b", "bob", 2), order("c", "cat", 1), order("d", "dan", 1),
	}
	for range 2 {
		outcomes, left, err := s.decide(t.Context(), buyScript, withinWindow, orders)
		testbed.Must(t, err)
		testbed.Equal(t, "outcomes", fmt.Sprintf("%v", outcomes), "[won duplicate sold_out won sold_out]")
		testbed.Equal(t, "left", left, 0)
		testbed.Equal(t, "stock", s.stock(), 0)
		testbed.Equal(t, "outbox", s.outboxLength(), 1)
	}
}

func TestARepeatedWinIsStillAWinWithStockLeftAndAfterTheClose(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	s.expect(order("a", "ann", 1), sale.Won)
	s.expect(order("a", "ann", 1), sale.Won)
	s.closeWindow()
	s.expect(order("a", "ann", 1), sale.Won)
	testbed.Equal(t, "stock", s.stock(), 4)
	testbed.Equal(t, "outbox", s.outboxLength(), 1)
}

func TestSellingSurvivesAFlushedScriptCache(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	s.expect(order("a", "ann", 1), sale.Won)
	testbed.Must(t, s.redis.ScriptFlush(t.Context()).Err())
	s.expect(order("b", "bob", 1), sale.Won)
	testbed.Equal(t, "stock", s.stock(), 3)
}

func TestACrowdGetsExactlyTheStock(t *testing.T) {
	t.Parallel()
	const stock, buyers = 100, 300
	s := newShop(t, sale.Sale{Stock: stock})
	worker := s.newWorker()
	s.run(worker)

	var crowd sync.WaitGroup
	var wins sync.Map
	var units atomic.Int64
	for instance, seller := range []*Seller{s.sellerAt(s.redis.Address), s.sellerAt(s.redis.Address)} {
		for buyer := range buyers {
			crowd.Go(func() {
				o := order(fmt.Sprint(instance, "-", buyer), fmt.Sprint(buyer), int64(1+buyer%3))
				outcome, err := seller.Buy(t.Context(), o)
				if err != nil {
					t.Error(err)
				}
				if outcome == sale.Won {
					wins.Store(o, true)
					units.Add(o.Quantity)
				}
			})
		}
	}
	crowd.Wait()
	testbed.Equal(t, "units won", units.Load(), stock)
	testbed.Equal(t, "stock in Redis", s.stock(), 0)

	s.awaitDrained(worker)
	stored, err := s.Ledger.LiveOrders(t.Context(), s.Sale.ID)
	testbed.Must(t, err)
	for _, o := range stored {
		if _, won := wins.Load(o); !won {
			t.Errorf("%+v is stored but was not won", o)
		}
	}
	testbed.Equal(t, "claims", s.claims(), len(stored))
	testbed.Equal(t, "stock in the ledger", s.state().Stock, 0)
	testbed.Equal(t, "epoch", s.state().Epoch, 1)
}
