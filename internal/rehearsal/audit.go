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
	// lateTimeout lets the late buyers ask for as long as the checker needs to call a refusal lasting.
	lateTimeout = invariant.LastingRefusal + time.Second
	lateRounds  = 3
)

// Audit is the third step. It waits for the stores to stop changing, offers what is left to late buyers, and stores the
// final stock and orders.
func (s *Sale) Audit(ctx context.Context) error {
	s.AwaitExpiry(ctx, s.generator.Meter.LastOrder())
	cancelledBy := s.Watch.EndCancellations()
	audit := s.SellWhatIsLeft(ctx, s.Settle(ctx))
	audit.CancelledBy = cancelledBy

	doubt, err := s.system.Check(ctx)
	if doubt != "" {
		s.Doubt(doubt)
	}
	if err != nil {
		return err
	}
	return s.StoreAudit(audit)
}

// StoreAudit completes the evidence.
func (s *Sale) StoreAudit(audit history.Audit) error {
	s.Display.Phase("check", 0, func() string { return "checking the stock and the orders" })
	return s.Folder.WriteAudit(audit)
}

// Settle reads the stores until they stop changing, or until the scenario's timeout.
func (s *Sale) Settle(ctx context.Context) history.Audit {
	if ctx.Err() == nil {
		s.Display.Phase("settle", 0, settleStatus(s.generator.Meter, s.Watch))
	}
	owed := settle.Owed{Stock: int64(s.Scenario.Sale.Stock), Orders: s.earlierWins + s.generator.Meter.Won()}
	audit := settle.Wait(ctx, s.target, s.settleLimits(ctx), owed)
	audit.At = s.Clock.Now()
	return audit
}

// SellWhatIsLeft sends the late buyers, and settles again. It repeats that if units that seemed gone are still there,
// as when a "queued" led to no order. A unit that comes back because a late buyer's own order expired has been shown
// to sell; asking for it again would make the verdict depend on whether the audit came before that expiry or after.
func (s *Sale) SellWhatIsLeft(ctx context.Context, audit history.Audit) history.Audit {
	users := s.target.Users
	var returnedBefore int64
	for round := 0; round < lateRounds && audit.Settled && audit.Orders.Readable(); round++ {
		_, live := audit.Orders.Live()
		left, returned := int64(s.Scenario.Sale.Stock)-live, cancelledUnits(audit.Orders)
		if round > 0 && s.Scenario.Sale.PayWithin > 0 {
			left -= max(returned-returnedBefore, 0)
		} else if round == 0 {
			returnedBefore = returned
			late := history.LateSale{At: s.Clock.Now(), Units: left, Cap: users.Roster.Count - users.Crowd}
			s.History.Note(history.Event{Late: &late})
		}
		closed := s.Clock.Closes != nil && s.Clock.Now() >= *s.Clock.Closes-invariant.ClockTolerance
		if left <= 0 || audit.Down != "" || closed {
			break
		}
		s.Display.Phase("late buyers", 0, func() string {
			return fmt.Sprintf("asking for the %d units that are left", left)
		})
		seemGone := s.generator.LateBuyers(ctx, left, lateTimeout)
		if audit = s.Settle(ctx); !seemGone {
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
