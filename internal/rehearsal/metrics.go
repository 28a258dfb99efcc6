package rehearsal

import (
	"cmp"
	"context"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/target"
)

const (
	scrapeEvery   = time.Second
	scrapeTimeout = time.Second
)

// watchMetrics scrapes the server's metrics now, and until stop, which scrapes them once more and records what they said.
func (r *rehearsal) watchMetrics(ctx context.Context) (stop func()) {
	metrics := r.Target.Metrics
	if metrics == nil || !r.leads() {
		return func() {}
	}
	d := newDiagnosis(metrics.Addresses())
	if err := scrapeAll(ctx, metrics, d); err != nil && ctx.Err() == nil {
		r.Display.Say("The server's metrics could not be read, so the report may lack some: %v", err)
	}
	watching, cancel := context.WithCancel(ctx)
	var scraping sync.WaitGroup
	scraping.Go(func() {
		for pause(watching, scrapeEvery) {
			_ = scrapeAll(watching, metrics, d) // a gap, which faults are expected to leave
		}
	})
	return func() {
		cancel()
		scraping.Wait()
		_ = scrapeAll(ctx, metrics, d) // likewise
		if list := d.metrics(metrics.Show); list != nil {
			r.history.Note(history.Event{Diagnosis: list})
		}
	}
}

// scrapeAll adds what the addresses say now, and returns the first failure.
func scrapeAll(ctx context.Context, metrics *target.Metrics, d *diagnosis) error {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	at, scrapes, failures := time.Now(), make([]*target.Scrape, metrics.Addresses()), make([]error, metrics.Addresses())
	var scraping sync.WaitGroup
	for address := range scrapes {
		scraping.Go(func() {
			scrape, err := metrics.Scrape(ctx, address)
			if failures[address] = err; err == nil {
				scrapes[address] = &scrape
			}
		})
	}
	scraping.Wait()
	d.add(at, scrapes)
	return cmp.Or(failures...)
}
