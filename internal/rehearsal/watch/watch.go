// Package watch records what a service and its stores do while a sale runs: the stock, the orders and the backlog, the
// server's metrics, and the CPU and memory of each process.
package watch

import (
	"context"
	"sync"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/target"
)

// slowProbeRest is how many times its own duration a probe rests, so that it keeps a store busy for a fifth of the time
// at most.
const slowProbeRest = 4

// Watch runs observers in the background. Each of Stores, Usage, Metrics and Cancellations starts one, and Stop ends
// them all. Only Latest may be called concurrently.
type Watch struct {
	target  *target.Target
	history *history.Writer

	run      context.Context // outlives the observers
	watching context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup

	endCancellations func() history.Sightings

	mu     sync.Mutex
	latest history.Sample
}

// New returns a watch that has no observer yet.
func New(ctx context.Context, t *target.Target, into *history.Writer) *Watch {
	w := &Watch{target: t, history: into, run: ctx, endCancellations: func() history.Sightings { return nil }}
	w.watching, w.cancel = context.WithCancel(ctx)
	return w
}

// Stop returns when every observer has recorded its last reading.
func (w *Watch) Stop() {
	w.cancel()
	w.running.Wait()
}
