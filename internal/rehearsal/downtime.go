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

// settleLimits is the scenario's, less the time for which a target that is still down has been waited for.
func (r *rehearsal) settleLimits(ctx context.Context) scenarios.Settle {
	limits, now := r.Scenario.Settle, r.clock.Now()
	if r.Target.Ready(ctx) == nil {
		r.downtime.end()
		return limits
	}
	waited := scenarios.Duration(now - r.downtime.note(now))
	limits.Timeout = max(limits.Timeout-waited, min(limits.Quiet, limits.Timeout))
	return limits
}
