package rehearsal

import (
	"context"
	"sync"
	"time"

	"seckillctl/scenarios"
)

// downtime remembers since when the target has been down, so that all the waits for it share one timeout.
type downtime struct {
	mu    sync.Mutex
	since *time.Duration
}

// note records that the target was down at a moment, and returns since when it has been.
func (d *downtime) note(at time.Duration) time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.since == nil {
		d.since = &at
	}
	return *d.since
}

func (d *downtime) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.since = nil
}

// shorten takes from the timeout the time for which a target that is still down has been waited for.
func (d *downtime) shorten(limits scenarios.Settle, now time.Duration, ready bool) scenarios.Settle {
	if ready {
		d.end()
		return limits
	}
	waited := scenarios.Duration(now - d.note(now))
	limits.Timeout = max(limits.Timeout-waited, min(limits.Quiet, limits.Timeout))
	return limits
}

func (s *Sale) settleLimits(ctx context.Context) scenarios.Settle {
	limits, now := s.Scenario.Settle, s.Clock.Now()
	if s.exits.forGood.Load() { // the run has failed, and no wait brings the part back
		limits.Timeout = min(limits.Timeout, 2*limits.Quiet)
		return limits
	}
	return s.downtime.shorten(limits, now, s.target.Ready(ctx) == nil)
}
