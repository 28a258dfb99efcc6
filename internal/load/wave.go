package load

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"
	"time"
)

// waveWait is the longest that the ready buys of a wave wait for the others. It counts in their latency.
const waveWait = 50 * time.Millisecond

// wave is the first buys of a burst, one for each connection. Each gets its connection, views and link ready, and then
// all are sent together. Otherwise that work would spread them out.
type wave struct {
	awaited atomic.Int64
	started chan struct{}
	start   func()
	timer   *time.Timer
}

func newWave(size int) *wave {
	w := &wave{started: make(chan struct{})}
	w.awaited.Store(int64(size))
	w.start = sync.OnceFunc(func() { close(w.started) })
	w.timer = time.AfterFunc(waveWait, w.start)
	return w
}

// leave stops the wave from waiting for a buy that will not be sent.
func (w *wave) leave() {
	if w.awaited.Add(-1) == 0 {
		w.timer.Stop()
		w.start()
	}
}

// join returns when the buy is to be sent.
func (w *wave) join() {
	w.leave()
	<-w.started
}

// inWaves puts the first jobs of each burst into a wave, once their time has come.
// Bursts that are scheduled for the same time count as one.
func (g *Generator) inWaves(ctx context.Context, jobs iter.Seq[job]) iter.Seq[job] {
	return func(yield func(job) bool) {
		var first []job
		lastWave := time.Duration(-1)
		flush := func() bool {
			if len(first) == 0 {
				return true
			}
			lastWave = first[0].due
			g.sleepUntil(ctx, lastWave)
			w := newWave(len(first))
			for _, j := range first {
				if j.wave = w; !yield(j) {
					return false
				}
			}
			first = first[:0]
			return true
		}
		for j := range jobs {
			inBurst := g.schedule.Load[j.stage].Burst > 0
			if len(first) > 0 && (!inBurst || j.due != first[0].due || len(first) == len(g.senders)) && !flush() {
				return
			}
			if inBurst && j.due != lastWave {
				first = append(first, j)
			} else if !yield(j) {
				return
			}
		}
		flush()
	}
}
