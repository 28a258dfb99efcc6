package reference

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

// split prepares a second sale in three segments, beside the shop's own.
func (s *shop) split(stock int64) (*SegmentWorker, []Stores) {
	whole := sale.Sale{ID: 2, Stock: stock}
	testbed.Got(s.Ledger.CreateSale(s.t.Context(), whole))(s.t)
	var segments []Stores
	for _, segment := range whole.Split(3) {
		stores := s.Stores
		stores.Sale, stores.Settings.Overload.MaxBacklog = segment, 0
		segments = append(segments, stores)
	}
	worker := NewSegmentWorker(segments, s.newWorker().Queue)
	testbed.Must(s.t, worker.Prepare(s.t.Context()))
	return worker, segments
}

func (s *shop) sum(segments []Stores, key func(Stores) string) (total int64) {
	for _, segment := range segments {
		total += testbed.Got(s.redis.Get(s.t.Context(), key(segment)).Int64())(s.t)
	}
	return total
}

func always() bool { return true }

func TestTheBuyersOfOneSegmentCanHaveAllTheStock(t *testing.T) {
	onBoth(t, sale.Sale{Stock: 1}, func(t *testing.T, s *shop) {
		_, segments := s.split(20)
		seller, sold := NewSegmentSeller(t.Context(), segments, 0, always), int64(0)
		for i := 0; !seller.SoldOut() && i < 1000; i++ {
			buyer, quantity := fmt.Sprint(i), min(9, max(20-sold, 1))
			if sale.Home(buyer, 3) == 0 &&
				testbed.Got(seller.Buy(t.Context(), order(buyer, buyer, quantity)))(t) == sale.Won {
				sold += quantity
			}
		}
		testbed.Equal(t, "sold", sold, 20)
		testbed.Equal(t, "flag", seller.SoldOut(), true)
	})
}

func TestRacingInstancesSellEachUnitOnce(t *testing.T) {
	s := newShop(t, sale.Sale{Stock: 1})
	_, segments := s.split(103)
	sellers := []*SegmentSeller{
		NewSegmentSeller(t.Context(), segments, 0, always), NewSegmentSeller(t.Context(), segments, 0, always),
	}
	var sold atomic.Int64
	var buying sync.WaitGroup
	for i := range 200 {
		buying.Go(func() {
			o := order(fmt.Sprint(i), fmt.Sprint(i/2), int64(1+i%3))
			if outcome, _ := sellers[i%2].Buy(t.Context(), o); outcome == sale.Won {
				sold.Add(o.Quantity)
			}
		})
	}
	buying.Wait()
	testbed.Equal(t, "anything sold", sold.Load() > 0, true)
	testbed.Equal(t, "sold and left", sold.Load()+s.sum(segments, Stores.stockKey), 103)
	testbed.Equal(t, "in transit", s.sum(segments, Stores.movedKey), 0)
}

func TestTheWorkerFinishesATransferOnce(t *testing.T) {
	s, ctx := newShop(t, sale.Sale{Stock: 1}), t.Context()
	worker, segments := s.split(30)
	from, to := segments[0], segments[1]
	testbed.Got(from.Redis.Script(ctx, sendScript, []string{from.stockKey(), from.movedKey(), from.Sale.Key("sent")},
		to.Sale.Segment, 1))(t)
	testbed.Equal(t, "in transit", s.sum(segments, Stores.movedKey), 5)
	testbed.Equal(t, "as the audit counts", s.sum(segments, Stores.stockKey)+s.sum(segments, Stores.movedKey), 30)
	testbed.Equal(t, "backlog", testbed.Got(worker.Backlog(ctx))(t), 1)

	running, stop := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() { worker.Run(running) })
	testbed.Await(t, "the transfer", func() bool { return testbed.Got(worker.Backlog(ctx))(t) == 0 })
	stop()
	working.Wait()
	testbed.Must(t, to.receive(ctx, from, 5))
	testbed.Equal(t, "the receiver", s.sum(segments[1:2], Stores.stockKey), 15)
	testbed.Equal(t, "all", s.sum(segments, Stores.stockKey), 30)
}
