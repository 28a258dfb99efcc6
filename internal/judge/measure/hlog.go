package measure

import (
	"cmp"
	"io"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckillctl/internal/evidence/history"
)

// maxIntervals bounds memory: a histogram of three digits takes about 200 KiB.
const maxIntervals = 30

// Intervals holds the latency of each outcome, for equal stretches of scheduled time.
type Intervals struct {
	length     time.Duration
	histograms [maxIntervals][history.NotSent]*hdrhistogram.Histogram
}

func newIntervals(end time.Duration) *Intervals {
	return &Intervals{length: (end / maxIntervals).Truncate(time.Second) + time.Second}
}

// The log's tools expect nanoseconds.
func newNanosecondHistogram() *hdrhistogram.Histogram {
	return hdrhistogram.New(int64(time.Microsecond), int64(ceiling), 3)
}

func (in *Intervals) add(r *history.Request) {
	histogram := &in.histograms[min(r.Scheduled/in.length, maxIntervals-1)][r.Outcome]
	if *histogram == nil {
		*histogram = newNanosecondHistogram()
	}
	_ = (*histogram).RecordValue(int64(min(r.Latency(), ceiling))) // clamped, so in range
}

// WriteLog writes HdrHistogram's log format: for each interval, all outcomes without a tag, then each under its name.
func (in *Intervals) WriteLog(w io.Writer, start time.Time) error {
	log, base := hdrhistogram.NewHistogramLogWriter(w), max(start.UnixMilli(), 0)
	log.SetBaseTime(base)
	err := cmp.Or(log.OutputLogFormatVersion(), log.OutputStartTime(base), log.OutputLegend())
	for i, outcomes := range in.histograms {
		all := newNanosecondHistogram()
		lines := []*hdrhistogram.Histogram{all}
		for outcome, histogram := range outcomes {
			if histogram != nil {
				histogram.SetTag(history.Outcome(outcome).String())
				all.Merge(histogram)
				lines = append(lines, histogram)
			}
		}
		if len(lines) == 1 {
			continue
		}
		from := base + int64(i)*in.length.Milliseconds()
		for _, histogram := range lines {
			histogram.SetStartTimeMs(from)
			histogram.SetEndTimeMs(from + in.length.Milliseconds())
			err = cmp.Or(err, log.OutputIntervalHistogram(histogram))
		}
	}
	return err
}
