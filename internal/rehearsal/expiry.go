package rehearsal

import (
	"context"
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/platform/wait"
)

const expiryPoll = 200 * time.Millisecond

func (s *Sale) watchesExpiry() bool {
	return s.Scenario.AwaitsExpiry() && s.target.Probes.Orders != nil
}

// AwaitExpiry lets the time to pay run out for the load's last order, and then the service act on it,
// so that the audit sees what expiry does.
func (s *Sale) AwaitExpiry(ctx context.Context, last time.Duration) {
	if !s.watchesExpiry() || last == 0 || ctx.Err() != nil {
		return
	}
	var unpaid int64
	s.Display.Phase("expiry", 0, func() string { return "waiting for unpaid orders to expire" })
	timeout := s.settleLimits(ctx).Timeout.Std().Round(time.Millisecond)
	deadline := last + s.Scenario.Sale.PayWithin.Std() + invariant.ClockTolerance
	for rest := deadline - s.Clock.Now(); wait.Sleep(ctx, rest); rest = expiryPoll {
		reading, cancel := context.WithTimeout(ctx, timeout)
		orders := s.target.Probes.ListOrders(reading)
		cancel()
		if orders.Readable() {
			if unpaid = orders.Count(history.Unpaid); unpaid == 0 {
				return
			}
		}
		if s.Clock.Now() > deadline+timeout {
			s.Doubt(fmt.Sprintf("the orders were not seen to expire: %d were still unpaid %s after their deadline; "+
				"fix the expiry, or raise --settle", unpaid, timeout))
			return
		}
	}
}
