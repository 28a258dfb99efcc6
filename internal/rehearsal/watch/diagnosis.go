package watch

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/metrics"
)

const maxLabelSets = 100 // of one metric; those that come later are left out

// diagnosis folds scrapes as they come, so that its size follows the series and not the run's length.
type diagnosis struct {
	figures map[string]map[string]*figure // by metric, then by label set
	last    []*lastScrape                 // by address; nil until one has answered
}

type figure struct {
	labels               map[string]string
	counter              bool
	value, peakPerSecond float64
	seen                 bool
}

type lastScrape struct {
	at      time.Time
	started float64
	values  map[*figure]float64
}

func newDiagnosis(addresses int) *diagnosis {
	return &diagnosis{figures: map[string]map[string]*figure{}, last: make([]*lastScrape, addresses)}
}

// add takes one scrape of each address, with nil for a gap.
func (d *diagnosis) add(at time.Time, scrapes []*metrics.Scrape) {
	sums := map[*figure]float64{} // over the addresses: a gauge's value, or a counter's rise per second
	for address, scrape := range scrapes {
		if scrape == nil {
			continue
		}
		before, now := d.last[address], d.read(at, scrape)
		if before != nil && now.restartedSince(before) {
			clear(before.values)
		}
		for f, value := range now.values {
			if !f.counter {
				sums[f] += value
			} else if before != nil { // else this is the level from which it rises
				rise := max(value-before.values[f], 0)
				f.value += rise
				sums[f] += rise / max(at.Sub(before.at).Seconds(), 1) // the last scrape may come right after another
			}
		}
		d.last[address] = now
	}
	for f, sum := range sums {
		if f.counter {
			f.peakPerSecond = max(f.peakPerSecond, sum)
		} else if !f.seen || sum > f.value {
			f.value, f.seen = sum, true
		}
	}
}

func (d *diagnosis) read(at time.Time, scrape *metrics.Scrape) *lastScrape {
	now := &lastScrape{at: at, started: scrape.Started, values: map[*figure]float64{}}
	for _, series := range scrape.Series {
		if d.figures[series.Metric] == nil {
			d.figures[series.Metric] = map[string]*figure{}
		}
		figures, key := d.figures[series.Metric], fmt.Sprintf("%q", series.Labels) // which sorts them
		if figures[key] == nil && len(figures) < maxLabelSets {
			figures[key] = &figure{labels: series.Labels, counter: series.Counter}
		}
		if f := figures[key]; f != nil {
			now.values[f] += series.Value
		}
	}
	return now
}

// restartedSince takes one counter that fell to mean that all began again, as another may have passed its old value.
func (now *lastScrape) restartedSince(before *lastScrape) bool {
	for f, value := range now.values {
		if f.counter && value < before.values[f] {
			return true
		}
	}
	const jitter = 1 // second, by which the start time of one process can move with the clock
	return now.started-before.started > jitter
}

// metrics lists the figures under the names that show gives them.
func (d *diagnosis) metrics(show map[string]string) (list []history.Metric) {
	for _, name := range slices.Sorted(maps.Keys(show)) {
		figures := d.figures[show[name]]
		for _, key := range slices.Sorted(maps.Keys(figures)) {
			f := figures[key]
			metric := history.Metric{Name: name, Metric: show[name], Labels: f.labels, Value: f.value}
			if f.counter {
				metric.PeakPerSecond = &f.peakPerSecond
			}
			list = append(list, metric)
		}
	}
	return list
}
