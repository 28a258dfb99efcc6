// Package metrics reads what a server says about itself, in Prometheus's text format.
package metrics

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/internal/httpget"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/secrets"
)

const (
	maxMetricAddresses = 64
	maxMetricsShown    = 50
	maxScrapeBytes     = 4 << 20
	maxScrapeSeries    = 10_000 // of the metrics shown
	maxMetricValue     = 1e18   // so that no sum reaches infinity, which JSON cannot hold
)

// Spec is the metrics as the target file has them.
type Spec struct {
	HTTP    []string          `yaml:"http"`
	Headers map[string]string `yaml:"headers"`
	Show    map[string]string `yaml:"show"`
}

// Plan is a Spec that has been checked. It is never changed, so runs may share it.
type Plan struct {
	show      map[string]string
	addresses []httpget.Request
}

// Reader scrapes the metrics during one run.
type Reader struct {
	Show map[string]string // a metric, by the user's words for it

	addresses []*httpget.Client
	secrets   *secrets.Set
}

// Scrape is what one address said at one moment.
type Scrape struct {
	Series  []Series
	Started float64 // process_start_time_seconds, or 0
}

// Series is one label set of a metric that is shown.
type Series struct {
	Metric  string
	Labels  map[string]string
	Value   float64
	Counter bool
}

// Compile checks the value of the key metrics.
func Compile(c *parse.Context, spec Spec) *Plan {
	m := &Plan{show: spec.Show}
	if len(spec.HTTP) == 0 || len(spec.HTTP) > maxMetricAddresses {
		c.Problemf("metrics.http", "list 1 to %d paths or URLs, as in http: [/metrics]", maxMetricAddresses)
	}
	for i, address := range spec.HTTP {
		if slices.Index(spec.HTTP, address) < i {
			c.Problemf(input.Item("metrics.http", i),
				"this address is listed twice, which would double its figures; keep one")
		}
		m.addresses = append(m.addresses, httpget.Compile(c, "metrics", address, spec.Headers, maxScrapeBytes))
	}
	if len(spec.Show) == 0 || len(spec.Show) > maxMetricsShown {
		c.Problemf("metrics.show",
			"name 1 to %d metrics, as in show: {database reads: shop_reads_total}", maxMetricsShown)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Show)) {
		if metric := spec.Show[name]; !model.LegacyValidation.IsValidMetricName(metric) {
			c.Problemf("metrics.show."+name,
				"%q is not the name of a metric; write it without labels, as in shop_reads_total", metric)
		}
	}
	return m
}

// Open makes no connection yet. Close the reader at the end.
func (p *Plan) Open(known *secrets.Set) *Reader {
	m := &Reader{Show: p.show, secrets: known}
	for _, address := range p.addresses {
		m.addresses = append(m.addresses, address.Open(known))
	}
	return m
}

// Close drops the connections.
func (m *Reader) Close() {
	for _, address := range m.addresses {
		_ = address.Close() // it never fails
	}
}

// Addresses is how many there are to scrape.
func (m *Reader) Addresses() int { return len(m.addresses) }

// Scrape reads one address. Neither its labels nor its errors hold a secret.
func (m *Reader) Scrape(ctx context.Context, address int) (Scrape, error) {
	text, err := m.addresses[address].Get(ctx)
	if err != nil {
		return Scrape{}, errors.New(m.secrets.Mask(err.Error()))
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	if err != nil {
		return Scrape{}, errors.New(m.secrets.Excerpt([]byte(err.Error()), nil))
	}
	var scrape Scrape
	if started := families["process_start_time_seconds"].GetMetric(); len(started) > 0 {
		scrape.Started = started[0].GetGauge().GetValue()
	}
	for _, metric := range slices.Compact(slices.Sorted(maps.Values(m.Show))) {
		family := families[metric]
		if len(scrape.Series)+len(family.GetMetric()) > maxScrapeSeries {
			return Scrape{}, fmt.Errorf("the metrics shown have more than %d series", maxScrapeSeries)
		}
		for _, sample := range family.GetMetric() {
			if value, counter := valueOf(family, sample); math.Abs(value) <= maxMetricValue { // which NaN is not
				scrape.Series = append(scrape.Series, Series{metric, m.labelsOf(sample), value, counter})
			}
		}
	}
	return scrape, nil
}

// valueOf takes a histogram or a summary for the counter of its observations.
func valueOf(family *dto.MetricFamily, sample *dto.Metric) (value float64, counter bool) {
	switch family.GetType() {
	case dto.MetricType_COUNTER:
		return sample.GetCounter().GetValue(), true
	case dto.MetricType_GAUGE:
		return sample.GetGauge().GetValue(), false
	case dto.MetricType_SUMMARY:
		return float64(sample.GetSummary().GetSampleCount()), true
	case dto.MetricType_UNTYPED:
		return sample.GetUntyped().GetValue(), strings.HasSuffix(family.GetName(), "_total")
	}
	return float64(sample.GetHistogram().GetSampleCount()) + sample.GetHistogram().GetSampleCountFloat(), true
}

func (m *Reader) labelsOf(sample *dto.Metric) map[string]string {
	labels := map[string]string{}
	for _, label := range sample.GetLabel() {
		name := m.secrets.Excerpt([]byte(label.GetName()), nil)
		labels[name] = m.secrets.Excerpt([]byte(label.GetValue()), nil)
	}
	return labels
}
