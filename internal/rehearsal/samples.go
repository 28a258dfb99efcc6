package rehearsal

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/target"
)

const (
	sampleEvery   = 200 * time.Millisecond
	sampleTimeout = 5 * time.Second
	slowProbeRest = 4 // times what it took, so that no probe keeps a store busy for more than a fifth of the time
)

// storeWatch holds the newest reading of each store, for the display.
type storeWatch struct {
	mu     sync.Mutex
	latest history.Sample
}

func (w *storeWatch) update(sample history.Sample) {
	w.mu.Lock()
	defer w.mu.Unlock()
	stock := map[string]int64{}
	maps.Copy(stock, w.latest.Stock)
	maps.Copy(stock, sample.Stock)
	w.latest = history.Sample{At: sample.At, Stock: stock, Orders: cmp.Or(sample.Orders, w.latest.Orders), Backlog: cmp.Or(sample.Backlog, w.latest.Backlog)}
}

func (w *storeWatch) look() history.Sample {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.latest
}

// sampleStores reads each store on a schedule of its own, so that one which hangs leaves no gap in the others.
func (r *rehearsal) sampleStores(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var sampling sync.WaitGroup
	follow := func(gauge *target.Gauge, asSample func(int64) history.Sample) {
		if gauge != nil && r.leads() {
			sampling.Go(func() { r.follow(ctx, gauge, asSample) })
		}
	}
	if r.joined == nil {
		sampling.Go(func() { r.watchUsage(ctx) })
	}
	probes := r.Target.Probes
	for _, gauge := range probes.Stock {
		follow(&gauge, func(n int64) history.Sample { return history.Sample{Stock: map[string]int64{gauge.Store: n}} })
	}
	follow(probes.Orders, func(n int64) history.Sample { return history.Sample{Orders: &n} })
	follow(probes.Backlog, func(n int64) history.Sample { return history.Sample{Backlog: &n} })
	return func() {
		cancel()
		sampling.Wait()
	}
}

func (r *rehearsal) follow(ctx context.Context, gauge *target.Gauge, asSample func(int64) history.Sample) {
	for rest := time.Duration(0); pause(ctx, rest); {
		began := time.Now()
		reading, cancel := context.WithTimeout(ctx, max(sampleTimeout, gauge.Every))
		value, err := gauge.Read(reading)
		cancel()
		if rest = gauge.Every; err != nil {
			continue // a gap, which faults are expected to leave
		}
		sample := asSample(value)
		sample.At = r.clock.Now()
		r.history.Note(history.Event{Sample: &sample})
		r.stores.update(sample)
		rest = max(gauge.Every, min(slowProbeRest*time.Since(began), sampleTimeout))
	}
}
