package measure

import (
	"time"

	"seckillctl/internal/history"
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
	var flow OrderFlow
	var stored int64
	see := func(count int64, at time.Duration) {
		if count >= 0 && count < int64(len(wins)) {
			flow.LeastLag = max(flow.LeastLag, at-wins[count])
		}
		if count <= stored {
			return
		}
		if stored < int64(len(wins)) {
			if lag := max(at-wins[stored], 0); flow.Lag == nil || lag > *flow.Lag {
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
