package watch

import (
	"cmp"
	"context"
	"maps"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/probe"
)

const sampleTimeout = 5 * time.Second

func (w *Watch) update(sample history.Sample) {
	w.mu.Lock()
	defer w.mu.Unlock()
	stock := map[string]int64{}
	maps.Copy(stock, w.latest.Stock)
	maps.Copy(stock, sample.Stock)
	w.latest = history.Sample{
		At: sample.At, Stock: stock,
		Orders: cmp.Or(sample.Orders, w.latest.Orders), Backlog: cmp.Or(sample.Backlog, w.latest.Backlog),
	}
}

// Latest returns the newest reading of each store.
func (w *Watch) Latest() history.Sample {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.latest
}

// Stores reads each store on a schedule of its own, so that one which hangs leaves no gap in the others.
func (w *Watch) Stores(clock history.Clock) {
	follow := func(gauge *probe.Gauge, asSample func(int64) history.Sample) {
		if gauge != nil {
			w.running.Go(func() { w.follow(clock, gauge, asSample) })
		}
	}
	probes := w.target.Probes
	for _, gauge := range probes.Stock {
		follow(&gauge, func(n int64) history.Sample { return history.Sample{Stock: map[string]int64{gauge.Store: n}} })
	}
	follow(probes.Orders, func(n int64) history.Sample { return history.Sample{Orders: &n} })
	follow(probes.Backlog, func(n int64) history.Sample { return history.Sample{Backlog: &n} })
}

func (w *Watch) follow(clock history.Clock, gauge *probe.Gauge, asSample func(int64) history.Sample) {
	for rest := time.Duration(0); wait.Sleep(w.watching, rest); {
		began := time.Now()
		reading, cancel := context.WithTimeout(w.watching, max(sampleTimeout, gauge.Every))
		value, err := gauge.Read(reading)
		cancel()
		if rest = gauge.Every; err != nil {
			continue // a gap, which faults are expected to leave
		}
		sample := asSample(value)
		sample.At = clock.Now()
		w.history.Note(history.Event{Sample: &sample})
		w.update(sample)
		rest = max(gauge.Every, min(slowProbeRest*time.Since(began), sampleTimeout))
	}
}
