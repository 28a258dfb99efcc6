package load

import (
	"runtime"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckillctl/internal/evidence/history"
)

const meterCeiling = int64(time.Minute / time.Microsecond)

// Meter gives running figures for the display, and the wins that faults and settling wait for.
// Reports take theirs from the history.
type Meter struct {
	shards []meterShard

	mu   sync.Mutex
	wins []winCount // as each call of Look found them
}

type winCount struct {
	at  time.Time
	won int64
}

type meterShard struct {
	mu             sync.Mutex
	done, won      int64
	errors, queued int64
	lastOrder      time.Duration
	microseconds   *hdrhistogram.Histogram
	_              [64]byte // keeps shards off each other's cache line
}

// Progress is the requests finished so far, and the p99 of those since the last look.
type Progress struct {
	Done, Won, Errors, Queued int64
	P99                       time.Duration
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
	s.noteOrder(r)
	switch r.Outcome {
	case history.Won:
		s.won++
	case history.Queued:
		s.queued++
	case history.Unknown, history.NotSent:
		s.errors++
	}
	if r.Outcome != history.NotSent {
		_ = s.microseconds.RecordValue(min(r.Latency().Microseconds(), meterCeiling)) // clamped, so in range
	}
}

// conclude counts what polling has made of a queued buy, and the wins of bots, late buyers and resends,
// which add never sees.
func (s *meterShard) conclude(r *history.Request) {
	polled, apart := r.Final != r.Outcome, r.Bot || r.Late || r.Repeat
	if !polled && (!apart || !r.Final.MayHaveEffect()) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !apart {
		s.queued--
	}
	if r.Final == history.Won {
		s.won++
	}
	s.noteOrder(r)
}

func (s *meterShard) noteOrder(r *history.Request) {
	if r.Final.MayHaveEffect() {
		s.lastOrder = max(s.lastOrder, r.Resolved)
	}
}

// LastOrder is when the last buy ended that won or may have, or 0 if there is none.
func (m *Meter) LastOrder() (at time.Duration) {
	for i := range m.shards {
		m.shards[i].mu.Lock()
		at = max(at, m.shards[i].lastOrder)
		m.shards[i].mu.Unlock()
	}
	return at
}

// Look reads the meter and starts a new window for the p99.
func (m *Meter) Look() Progress {
	var progress Progress
	window := newMeterHistogram()
	for i := range m.shards {
		s := &m.shards[i]
		s.mu.Lock()
		progress.Done, progress.Won, progress.Errors = progress.Done+s.done, progress.Won+s.won,
			progress.Errors+s.errors
		progress.Queued += s.queued
		window.Merge(s.microseconds)
		s.microseconds.Reset()
		s.mu.Unlock()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.wins) == 0 || m.wins[len(m.wins)-1].won < progress.Won {
		m.wins = append(m.wins, winCount{time.Now(), progress.Won})
	}
	progress.P99 = time.Duration(window.ValueAtQuantile(99)) * time.Microsecond
	return progress
}

// NthWin is when Look first found n wins, if it has.
func (m *Meter) NthWin(n int64) (time.Time, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, look := range m.wins {
		if look.won >= n {
			return look.at, true
		}
	}
	return time.Time{}, false
}

// Won counts the wins so far.
func (m *Meter) Won() (won int64) {
	for i := range m.shards {
		m.shards[i].mu.Lock()
		won += m.shards[i].won
		m.shards[i].mu.Unlock()
	}
	return won
}
