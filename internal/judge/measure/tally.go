package measure

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckillctl/internal/evidence/history"
)

// Tally counts a set of buys.
type Tally struct {
	Outcomes [history.OutcomeLimit]int64
	// Latency counts from the scheduled time. It is kept per outcome, or fast refusals would hide slow wins.
	// An outcome that never came has nil.
	Latency                [history.NotSent]*hdrhistogram.Histogram
	LastSent, LastAnswered time.Duration
	OutsideFaults          OutsideFaults
}

func (t *Tally) add(r *history.Request) {
	t.Outcomes[r.Outcome]++
	if r.Outcome != history.NotSent {
		record(t.histogram(r.Outcome), r.Latency())
		t.LastSent, t.LastAnswered = max(t.LastSent, r.Began()), max(t.LastAnswered, r.Answered)
	}
}

func (t *Tally) histogram(outcome history.Outcome) *hdrhistogram.Histogram {
	if t.Latency[outcome] == nil {
		t.Latency[outcome] = newHistogram()
	}
	return t.Latency[outcome]
}

func (t *Tally) merge(other *Tally) {
	for _, outcome := range history.Outcomes() {
		t.Outcomes[outcome] += other.Outcomes[outcome]
		if outcome != history.NotSent && other.Latency[outcome] != nil {
			t.histogram(outcome).Merge(other.Latency[outcome])
		}
	}
	t.OutsideFaults.merge(other.OutsideFaults)
	t.LastSent, t.LastAnswered = max(t.LastSent, other.LastSent), max(t.LastAnswered, other.LastAnswered)
}

// Scheduled counts the requests, sent or not.
func (t *Tally) Scheduled() (count int64) {
	for _, n := range t.Outcomes {
		count += n
	}
	return count
}

// Sent counts the requests that left.
func (t *Tally) Sent() int64 { return t.Scheduled() - t.Outcomes[history.NotSent] }

// Errors counts the requests that got no usable answer.
func (t *Tally) Errors() int64 { return t.Outcomes[history.Unknown] + t.Outcomes[history.NotSent] }

// AllLatency joins the outcomes' histograms.
func (t *Tally) AllLatency() *hdrhistogram.Histogram {
	all := newHistogram()
	for _, histogram := range t.Latency {
		if histogram != nil {
			all.Merge(histogram)
		}
	}
	return all
}
