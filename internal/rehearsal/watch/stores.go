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
	stock := w.latest.Stock
	if stock == nil {
		stock = map[string]int64{}
	}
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
	latest := w.latest
	latest.Stock = maps.Clone(latest.Stock)
	return latest
}

// Stores reads each store on a schedule of its own, so that one which hangs leaves no gap in the others.
func (w *Watch) Stores(clock history.Clock) {
	follow := func(asSample func(probe.Gauge, int64) history.Sample, gauges ...probe.Gauge) {
		w.running.Go(func() { w.follow(clock, gauges, asSample) })
	}
	probes, byStore := w.target.Probes, map[string][]probe.Gauge{}
	for _, gauge := range probes.Stock {
		byStore[gauge.Store] = append(byStore[gauge.Store], gauge)
	}
	for _, items := range byStore {
		follow(func(gauge probe.Gauge, n int64) history.Sample {
			return history.Sample{Stock: map[string]int64{gauge.Reading().Name(): n}}
		}, items...)
	}
	if probes.Orders != nil {
		follow(func(_ probe.Gauge, n int64) history.Sample { return history.Sample{Orders: &n} }, *probes.Orders)
	}
	if probes.Backlog != nil {
		follow(func(_ probe.Gauge, n int64) history.Sample { return history.Sample{Backlog: &n} }, *probes.Backlog)
	}
}

// follow reads the gauges of one store in turn. It rests longer the longer that takes, so many items cost no more.
func (w *Watch) follow(clock history.Clock, gauges []probe.Gauge, asSample func(probe.Gauge, int64) history.Sample) {
	every := gauges[0].Every
	for rest := time.Duration(0); wait.Sleep(w.watching, rest); {
		var took time.Duration
		for _, gauge := range gauges {
			began := time.Now()
			reading, cancel := context.WithTimeout(w.watching, max(sampleTimeout, every))
			value, err := gauge.Read(reading)
			if cancel(); err != nil {
				continue // a gap, which faults are expected to leave
			}
			sample := asSample(gauge, value)
			sample.At, took = clock.Now(), took+time.Since(began)
			w.history.Note(history.Event{Sample: &sample})
			w.update(sample)
		}
		rest = max(every, min(slowProbeRest*took, sampleTimeout))
	}
}
