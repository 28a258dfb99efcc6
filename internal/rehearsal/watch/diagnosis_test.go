package watch

import (
	"strconv"
	"testing"
	"time"

	"seckillctl/internal/service/metrics"
)

func TestScrapesFoldIntoRisesAndPeaks(t *testing.T) {
	counter := func(value float64) *metrics.Scrape {
		return &metrics.Scrape{Series: []metrics.Series{{Metric: "m", Value: value, Counter: true}}}
	}
	gauge := func(value float64) *metrics.Scrape {
		return &metrics.Scrape{Series: []metrics.Series{{Metric: "m", Value: value}}}
	}
	reborn := counter(12)
	reborn.Started = 100
	type seconds [][]*metrics.Scrape
	for name, c := range map[string]struct {
		scrapes     seconds
		value, peak float64
	}{
		"from its level before the load": {seconds{{counter(100)}, {counter(110)}, {counter(140)}}, 40, 30},
		"over addresses":                 {seconds{{counter(1), counter(2)}, {counter(6), counter(9)}}, 12, 12},
		"across a gap":                   {seconds{{counter(0)}, {nil}, {counter(10)}}, 10, 5},
		"a restart":                      {seconds{{counter(0)}, {counter(10)}, {counter(3)}}, 13, 10},
		"a restart that caught up":       {seconds{{counter(10)}, {reborn}}, 12, 12},
		"a series that appears":          {seconds{{{}}, {counter(7)}}, 7, 7},
		"an address that answers late":   {seconds{{nil}, {counter(500)}, {counter(502)}}, 2, 2},
		"a gauge":                        {seconds{{gauge(5), gauge(0)}, {gauge(3), gauge(4)}, {gauge(1), nil}}, 7, 0},
	} {
		d := newDiagnosis(len(c.scrapes[0]))
		for second, scrapes := range c.scrapes {
			d.add(time.Unix(int64(second), 0), scrapes)
		}
		got := d.metrics(map[string]string{"shown": "m"})[0]
		if isGauge := got.PeakPerSecond == nil; got.Value != c.value || isGauge != (c.peak == 0) ||
			!isGauge && *got.PeakPerSecond != c.peak {
			t.Errorf("%s: got %+v, want %v with a peak of %v", name, got, c.value, c.peak)
		}
	}
}

func TestLabelSetsAreBounded(t *testing.T) {
	d := newDiagnosis(1)
	for n := range 2 * maxLabelSets {
		d.add(time.Unix(int64(n), 0), []*metrics.Scrape{{Series: []metrics.Series{{Metric: "m",
			Labels: map[string]string{"id": strconv.Itoa(n)}}}}})
	}
	if lines := d.metrics(map[string]string{"shown": "m"}); len(lines) != maxLabelSets {
		t.Errorf("%d lines", len(lines))
	}
}
