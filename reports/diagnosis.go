package reports

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	ownAccount = "by its own account, which no check relies on"

	queueDepth   = "seckill_queue_depth"
	queueBacklog = 10 // messages; a writer that keeps up leaves fewer waiting
)

type metric struct {
	Name          string            `json:"name"`
	Metric        string            `json:"metric"`
	Labels        map[string]string `json:"labels"`
	Value         float64           `json:"value" jsonschema:"a counter's rise over the run, or a gauge's peak, summed over the addresses"`
	PeakPerSecond *float64          `json:"peak_per_second" jsonschema:"a counter's fastest rise; null for a gauge"`
}

func (a *analysis) diagnosis() (list []metric) {
	for _, m := range a.Diagnosis {
		list = append(list, metric(m))
	}
	return list
}

func (m metric) String() string {
	name := m.Name
	if len(m.Labels) > 0 {
		name += " (" + strings.Join(each(slices.Sorted(maps.Keys(m.Labels)), func(label string) string { return m.Labels[label] }), ", ") + ")"
	}
	switch {
	case m.Value == 0:
		return name + ": 0"
	case m.PeakPerSecond == nil:
		return fmt.Sprintf("%s: %s at its peak", name, amount(m.Value))
	}
	return fmt.Sprintf("%s: %s, at most %s/s", name, amount(m.Value), amount(*m.PeakPerSecond))
}

// amount keeps a fraction only where it matters, as in a count of seconds.
func amount(n float64) string {
	if math.Abs(n) < 10 {
		return fmt.Sprintf("%.3g", n)
	}
	return humanize.Commaf(math.Round(n))
}

func (m metric) isRoutine() bool {
	return m.Value == 0 || m.Metric == queueDepth && m.Value < queueBacklog
}

func (r *Report) serverLines() []string {
	moved := slices.DeleteFunc(slices.Clone(r.Diagnosis), metric.isRoutine)
	if len(moved) == 0 {
		return nil
	}
	return append([]string{ownAccount + ":"}, each(moved, metric.String)...)
}
