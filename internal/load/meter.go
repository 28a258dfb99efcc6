package load

import (
	"runtime"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckillctl/internal/history"
)

const meterCeiling = int64(time.Minute / time.Microsecond)

// Meter gives running figures for the progress display. Reports take theirs from the history.
type Meter struct {
	shards []meterShard
}

type meterShard struct {
	mu           sync.Mutex
	done, won    int64
	errors       int64
	microseconds *hdrhistogram.Histogram
	_            [64]byte // keeps shards off each other's cache line
}

// Progress is the requests finished so far, and the p99 of those since the last look.
type Progress struct {
	Done, Won, Errors int64
	P99               time.Duration
}

func newMeter() *Meter {
	m := &Meter{shards: make([]meterShard, runtime.GOMAXPROCS(0))}
	for i := range m.shards {
		m.shards[i].microseconds = newMeterHistogram()
	}
	return m
}

func newMeterHistogram() *hdrhistogram.Histogram { return hdrhistogram.New(1, meterCeiling, 2) }

func (m *Meter) shard(n int) *meterShard { return &m.shards[n%len(m.shards)] }

func (s *meterShard) add(r *history.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done++
	if r.Outcome == history.Won {
		s.won++
	} else if r.Outcome.IsError() {
		s.errors++
	}
	if r.Outcome != history.NotSent {
		_ = s.microseconds.RecordValue(min((r.Answered - r.Scheduled).Microseconds(), meterCeiling)) // clamped, so in range
	}
}

// Look reads the meter and starts a new window for the p99.
func (m *Meter) Look() Progress {
	var progress Progress
	window := newMeterHistogram()
	for i := range m.shards {
		s := &m.shards[i]
		s.mu.Lock()
		progress.Done, progress.Won, progress.Errors = progress.Done+s.done, progress.Won+s.won, progress.Errors+s.errors
		window.Merge(s.microseconds)
		s.microseconds.Reset()
		s.mu.Unlock()
	}
	progress.P99 = time.Duration(window.ValueAtQuantile(99)) * time.Microsecond
	return progress
}
