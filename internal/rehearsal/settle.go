package rehearsal

import (
	"context"
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/service/settle"
)

const (
	// latePatience leaves room for the checker's lasting refusal, whenever the first refusal comes.
	latePatience = invariant.LastingRefusal + time.Second
	lateRounds   = 3
)

func (r *rehearsal) settle(ctx context.Context) history.Audit {
	if ctx.Err() == nil {
		r.Display.Phase("settle", 0, r.settleStatus())
	}
	owed := settle.Owed{Stock: int64(r.Scenario.Sale.Stock), Orders: r.generator.Meter.Won()}
	if r.joined != nil {
		owed.Orders += r.joined.Wins
	}
	audit := settle.Wait(ctx, r.Target, r.settleLimits(ctx), owed)
	audit.At = r.clock.Now()
	return audit
}

// sellWhatIsLeft sends the late buyers, and settles again. It repeats that if units that seemed gone are still there,
// as when a "queued" came to nothing. A unit that comes back because a late buyer's own order expired has been shown
// to sell; asking for it again would make the verdict depend on whether the audit came before that expiry or after.
func (r *rehearsal) sellWhatIsLeft(ctx context.Context, audit history.Audit) history.Audit {
	users := r.Target.Users
	var returnedBefore int64
	for round := 0; round < lateRounds && audit.Settled && audit.Orders.Readable(); round++ {
		_, live := audit.Orders.Live()
		left, returned := int64(r.Scenario.Sale.Stock)-live, cancelledUnits(audit.Orders)
		if round > 0 && r.Scenario.Sale.PayWithin > 0 {
			left -= max(returned-returnedBefore, 0)
		} else if round == 0 {
			returnedBefore = returned
			r.history.Note(history.Event{Late: &history.LateSale{At: r.clock.Now(), Units: left, Cap: users.Roster.Count - users.Crowd}})
		}
		if left <= 0 || audit.Down != "" || r.clock.Closes != nil && r.clock.Now() >= *r.clock.Closes-invariant.ClockTolerance {
			break
		}
		r.Display.Phase("late buyers", 0, func() string { return fmt.Sprintf("asking for the %d units that are left", left) })
		seemGone := r.generator.LateBuyers(ctx, left, latePatience)
		if audit = r.settle(ctx); !seemGone {
			break
		}
	}
	return audit
}

func cancelledUnits(orders *history.Orders) (units int64) {
	for _, order := range orders.Rows {
		if order.State == history.Cancelled {
			units += int64(order.Quantity)
		}
	}
	return units
}
