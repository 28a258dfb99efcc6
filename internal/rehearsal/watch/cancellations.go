package watch

import (
	"context"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
)

const cancellationsEvery = 500 * time.Millisecond

// Cancellations notes when each order is first seen cancelled. By the time of the audit every deadline has passed, so
// only these notes can show an order that was cancelled too early.
func (w *Watch) Cancellations(clock history.Clock) {
	ctx, cancel := context.WithCancel(w.watching)
	notes := make(chan history.Sightings, 1)
	w.running.Go(func() {
		var seen history.Sightings
		for rest := cancellationsEvery; wait.Sleep(ctx, rest); {
			began := time.Now()
			orders := w.target.Probes.ListOrders(ctx)
			seen.Note(orders, clock.Now())
			rest = max(cancellationsEvery, slowProbeRest*time.Since(began))
		}
		notes <- seen
	})
	w.endCancellations = func() history.Sightings {
		cancel()
		return <-notes
	}
}

// EndCancellations ends that observer, if it was started, and returns its notes. Call it once.
func (w *Watch) EndCancellations() history.Sightings { return w.endCancellations() }
