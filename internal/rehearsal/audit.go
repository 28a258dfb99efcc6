package rehearsal

import (
	"context"
	"fmt"
	"maps"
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
	owed := settle.Owed{Sale: history.SaleOf(s.Scenario.Sale), Orders: s.earlierWins + s.generator.Meter.Won()}
	audit := settle.Wait(ctx, s.target, s.settleLimits(ctx), owed)
	audit.At = s.Clock.Now()
	return audit
}

// SellWhatIsLeft sends the late buyers, and settles again. It repeats that if units that seemed gone are still there,
// as when a "queued" led to no order. A unit that comes back because a late buyer's own order expired has been shown
// to sell; asking for it again would make the verdict depend on whether the audit came before that expiry or after.
func (s *Sale) SellWhatIsLeft(ctx context.Context, audit history.Audit) history.Audit {
	sale := history.SaleOf(s.Scenario.Sale)
	var returnedBefore map[string]int64
	for round := 0; round < lateRounds && audit.Settled && audit.Orders.Readable(); round++ {
		left, returned := sale.Left(audit.Orders), cancelledUnits(audit.Orders)
		if round == 0 {
			returnedBefore = returned
			s.NoteLateSale(left)
		}
		var units int64
		for item := range left {
			if sale.PayWithin > 0 && !sale.AtPayment {
				left[item] -= max(returned[item]-returnedBefore[item], 0)
			}
			units += max(left[item], 0)
		}
		closed := s.Clock.Closes != nil && s.Clock.Now() >= *s.Clock.Closes-invariant.ClockTolerance
		if units == 0 || audit.Down != "" || closed {
			break
		}
		s.Display.Phase("late buyers", 0, func() string {
			return fmt.Sprintf("asking for the %d units that are left", units)
		})
		seemGone := s.generator.LateBuyers(ctx, left, sale.FreeSeats(audit.Orders), lateTimeout)
		if audit = s.Settle(ctx); !seemGone {
			break
		}
	}
	return audit
}

// NoteLateSale records the units that are left of each item, before any late buyer comes.
func (s *Sale) NoteLateSale(left map[string]int64) {
	users := s.target.Users
	late := history.LateSale{At: s.Clock.Now(), Cap: users.Roster.Count - users.Crowd}
	for _, units := range left {
		late.Units += units
	}
	if s.Scenario.Sale.Items != nil {
		s.History.Note(history.Event{LeftOfItems: maps.Clone(left)})
	}
	s.History.Note(history.Event{Late: &late})
}

func cancelledUnits(orders *history.Orders) map[string]int64 {
	byItem := map[string]int64{}
	for _, order := range orders.Rows {
		if order.State == history.Cancelled {
			byItem[order.Item] += int64(order.Quantity)
		}
	}
	return byItem
}
