package measure

import (
	"math"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// OrderFlow is how the ledger kept up with the wins.
type OrderFlow struct {
	Lag       *time.Duration // the longest wait of any win; nil if none was seen stored
	LeastLag  time.Duration  // the longest that a win was seen waiting, which gaps in the samples cannot lengthen
	LastOrder *time.Duration // when the count of orders last rose
}

// FollowOrders takes the n-th win for stored when the ledger is first seen to hold n orders.
// A lag is therefore long by up to the time between two samples.
func FollowOrders(wins []time.Duration, samples []history.Sample, audit history.Audit) OrderFlow {
	return FollowOrdersWithin(wins, 0, math.MaxInt64, samples, audit)
}

// FollowOrdersWithin times only the wins from one moment until before another.
func FollowOrdersWithin(
	wins []time.Duration, from, to time.Duration, samples []history.Sample, audit history.Audit,
) OrderFlow {
	first, _ := slices.BinarySearch(wins, from)
	end, _ := slices.BinarySearch(wins, to)
	// waiting is the oldest of those wins that a ledger of so many orders lacks.
	waiting := func(orders int64) (int64, bool) {
		return max(orders, int64(first)), max(orders, int64(first)) < int64(end)
	}
	var flow OrderFlow
	var stored int64
	see := func(count int64, at time.Duration) {
		if win, ok := waiting(count); ok {
			flow.LeastLag = max(flow.LeastLag, at-wins[win])
		}
		if count <= stored {
			return
		}
		if win, ok := waiting(stored); ok && win < count {
			if lag := max(at-wins[win], 0); flow.Lag == nil || lag > *flow.Lag {
				flow.Lag = &lag
			}
		}
		stored, flow.LastOrder = count, &at
	}
	for _, sample := range samples {
		if sample.Orders != nil {
			see(*sample.Orders, sample.At)
		}
	}
	if audit.Orders.Readable() {
		see(int64(len(audit.Orders.Rows)), audit.At)
	}
	return flow
}
