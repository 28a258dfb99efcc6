package reference

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"seckillctl/server/internal/sale"
)

// refills bounds how often one buy fetches stock that other buyers of its segment then take first.
const refills = 8

// SegmentSeller sells one hot sale from several segments, each a Seller. A buyer's claim is only in their home segment,
// so they buy from no other. When that segment is empty, stock is moved to it.
type SegmentSeller struct {
	segments []*segment
	selling  func() bool
	work     time.Duration
	soldOut  atomic.Bool
}

type segment struct {
	*Seller
	refilling sync.Mutex
	refills   atomic.Int64
}

// NewSegmentSeller is NewSeller for segments. selling says that no admin has stopped the sale.
func NewSegmentSeller(ctx context.Context, segments []Stores, work time.Duration, selling func() bool) *SegmentSeller {
	s := &SegmentSeller{selling: selling, work: work}
	for _, stores := range segments {
		s.segments = append(s.segments, &segment{Seller: NewSeller(ctx, stores, 0)})
	}
	return s
}

func (s *SegmentSeller) home(buyer string) *segment {
	return s.segments[sale.Home(buyer, len(s.segments))]
}

// SoldOut reports that no segment had stock a moment ago.
func (s *SegmentSeller) SoldOut() bool { return s.soldOut.Load() }

// Status implements sale.Seller.
func (s *SegmentSeller) Status(ctx context.Context, buyer string) (sale.Status, error) {
	return s.home(buyer).Status(ctx, buyer)
}

// Buy asks again only after "sold out", which made no order.
func (s *SegmentSeller) Buy(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	if !s.selling() {
		return sale.Closed, nil
	}
	time.Sleep(s.work)
	home := s.home(order.Buyer)
	for range refills {
		seen := home.refills.Load()
		if outcome, err := home.Buy(ctx, order); err != nil || outcome != sale.SoldOut {
			return outcome, err
		}
		if refusal := s.refill(ctx, home, seen, order.Quantity); refusal != 0 {
			return refusal, nil
		}
	}
	return sale.TooBusy, nil
}

// refill moves stock to a segment, unless another buy has refilled it since the count seen. It returns a refusal if
// another try is pointless, and otherwise 0.
func (s *SegmentSeller) refill(ctx context.Context, home *segment, seen, needed int64) sale.Outcome {
	home.refilling.Lock()
	defer home.refilling.Unlock()
	if home.refills.Load() != seen {
		return 0
	}
	if s.SoldOut() {
		return sale.SoldOut
	}
	var brought int64
	refusal := sale.SoldOut
	for i := 0; i < len(s.segments)-1 && brought < needed; i++ {
		other := s.segments[(home.Sale.Segment+i)%len(s.segments)]
		units, err := other.transfer(ctx, home.Stores, needed-brought)
		if brought += units; err != nil {
			refusal = sale.Unavailable
		}
	}
	if brought > 0 {
		home.refills.Add(1)
		return 0
	}
	// A buyer who wants several units may leave some that another can buy.
	if refusal == sale.SoldOut && home.SoldOut() && s.soldOut.CompareAndSwap(false, true) {
		time.AfterFunc(soldOutFor, func() { s.soldOut.Store(false) })
	}
	return refusal
}
