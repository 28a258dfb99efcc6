package watch

import (
	"cmp"
	"context"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/metrics"
)

const (
	scrapeEvery   = time.Second
	scrapeTimeout = time.Second
)

// Metrics scrapes the server's metrics, if the target file names any: now, every second, and once more at Stop. The
// error is that of the first scrape; the later ones are made all the same.
func (w *Watch) Metrics() error {
	reader := w.target.Metrics
	if reader == nil {
		return nil
	}
	d := newDiagnosis(reader.Addresses())
	err := scrapeAll(w.run, reader, d)
	w.running.Go(func() {
		for wait.Sleep(w.watching, scrapeEvery) {
			_ = scrapeAll(w.watching, reader, d) // a gap, which faults are expected to leave
		}
		_ = scrapeAll(w.run, reader, d) // likewise
		if list := d.metrics(reader.Show); list != nil {
			w.history.Note(history.Event{Diagnosis: list})
		}
	})
	return err
}

// scrapeAll adds what the addresses say now, and returns the first failure.
func scrapeAll(ctx context.Context, reader *metrics.Reader, d *diagnosis) error {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	at := time.Now()
	scrapes, failures := make([]*metrics.Scrape, reader.Addresses()), make([]error, reader.Addresses())
	var scraping sync.WaitGroup
	for address := range scrapes {
		scraping.Go(func() {
			scrape, err := reader.Scrape(ctx, address)
			if failures[address] = err; err == nil {
				scrapes[address] = &scrape
			}
		})
	}
	scraping.Wait()
	d.add(at, scrapes)
	return cmp.Or(failures...)
}
