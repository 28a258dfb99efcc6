package rehearsal

import (
	"context"
	"fmt"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
)

const expiryLookEvery = 500 * time.Millisecond

func (r *rehearsal) watchesExpiry() bool {
	return r.leads() && r.Scenario.AwaitsExpiry() && r.Target.Probes.Orders != nil
}

// watchCancellations notes when each order is first seen cancelled, until stop returns the notes. By the audit every
// deadline has passed, so only these can show an order that was cancelled before its time.
func (r *rehearsal) watchCancellations(ctx context.Context) (stop func() history.Sightings) {
	ctx, cancel := context.WithCancel(ctx)
	var seen history.Sightings
	var watching sync.WaitGroup
	watching.Go(func() {
		for rest := expiryLookEvery; r.watchesExpiry() && pause(ctx, rest); {
			began := time.Now()
			orders := r.Target.Probes.ListOrders(ctx)
			seen.Note(orders, r.clock.Now())
			rest = max(expiryLookEvery, slowProbeRest*time.Since(began))
		}
	})
	return func() history.Sightings {
		cancel()
		watching.Wait()
		return seen
	}
}

// awaitExpiry lets the time to pay run out for the load's last order, and then the service act on it,
// so that the audit sees what expiry does.
func (r *rehearsal) awaitExpiry(ctx context.Context, last time.Duration) {
	if !r.watchesExpiry() || last == 0 || ctx.Err() != nil {
		return
	}
	var unpaid int64
	r.Display.Phase("expiry", 0, func() string { return "waiting for unpaid orders to expire" })
	patience := r.settleLimits(ctx).Timeout.Std().Round(time.Millisecond)
	due := last + r.Scenario.Sale.PayWithin.Std() + invariant.ClockTolerance
	for rest := due - r.clock.Now(); pause(ctx, rest); rest = sampleEvery {
		reading, cancel := context.WithTimeout(ctx, patience)
		orders := r.Target.Probes.ListOrders(reading)
		cancel()
		if orders.Readable() {
			if unpaid = orders.Count(history.Unpaid); unpaid == 0 {
				return
			}
		}
		if r.clock.Now() > due+patience {
			r.doubt(fmt.Sprintf("the orders were not seen to expire: %d were still unpaid %s after their time; mend the expiry, or raise --settle", unpaid, patience))
			return
		}
	}
}
