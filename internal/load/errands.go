package load

import (
	"container/heap"
	"context"
	"strings"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/target"
)

// followUpConnections carry each kind of errand, so that it holds up neither a buy nor another kind.
const followUpConnections = 64

// errand is a request that a buyer has yet to make about a buy.
type errand struct {
	buy  history.Request
	vars *target.Vars
	due  time.Duration
}

func newErrand(buy *history.Request, vars *target.Vars, due time.Duration) *errand {
	job := &errand{*buy, vars.Clone(), due}
	job.buy.Order = strings.Clone(buy.Order)
	return job
}

// byDue is a heap of errands.
type byDue []*errand

func (q byDue) Len() int           { return len(q) }
func (q byDue) Less(i, j int) bool { return q[i].due < q[j].due }
func (q byDue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *byDue) Push(job any)      { *q = append(*q, job.(*errand)) }

func (q *byDue) Pop() any {
	last := len(*q) - 1
	job := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return job
}

// errands is a queue and the senders that work it off. An errand takes no sender until it is due.
type errands struct {
	senders []*sender
	running sync.WaitGroup
	open    sync.WaitGroup // errands that are queued or under way
	giveUp  context.CancelFunc

	mu      sync.Mutex
	changed *sync.Cond
	alarm   *time.Timer // for the first errand
	queue   byDue
	closed  bool
}

// newErrands has no senders unless it is needed.
func (g *Generator) newErrands(needed bool) *errands {
	e := &errands{}
	e.changed = sync.NewCond(&e.mu)
	for i := 0; needed && i < min(followUpConnections, len(g.senders)); i++ {
		e.senders = append(e.senders, g.newSender(i))
	}
	return e
}

func (e *errands) add(job *errand) {
	e.open.Add(1)
	e.mu.Lock()
	defer e.mu.Unlock()
	heap.Push(&e.queue, job)
	e.changed.Signal()
}

func (e *errands) wake() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.changed.Signal()
}

// next waits for an errand that is due, or for any once asking has ended. It returns nil after finish.
func (e *errands) next(asking context.Context, clock history.Clock) *errand {
	e.mu.Lock()
	defer e.mu.Unlock()
	for ; !e.closed; e.changed.Wait() {
		if len(e.queue) == 0 {
			continue
		}
		if wait := e.queue[0].due - clock.Now(); wait > 0 && asking.Err() == nil {
			e.alarm.Reset(wait)
			continue
		}
		e.changed.Signal() // another sender must now watch for the one after it
		return heap.Pop(&e.queue).(*errand)
	}
	return nil
}

// start has run make each errand's request when it is due, and report whether to go again. Once ctx has ended or
// patience has run out, what is left goes to drop.
func (e *errands) start(ctx context.Context, run func(*sender, *errand) bool, drop func(*sender, *errand)) {
	asking, giveUp := context.WithCancel(ctx)
	e.giveUp, e.alarm = giveUp, time.AfterFunc(0, e.wake)
	context.AfterFunc(asking, e.wake)
	for _, s := range e.senders {
		e.running.Go(func() {
			defer s.conn.Close()
			for job := e.next(asking, s.clock); job != nil; job = e.next(asking, s.clock) {
				if asking.Err() != nil {
					drop(s, job)
				} else if run(s, job) {
					e.add(job)
				}
				e.open.Done()
			}
		})
	}
}

// finish returns when no errand is left, and stops asking at the deadline.
func (e *errands) finish(deadline time.Time) {
	defer e.giveUp()
	defer time.AfterFunc(time.Until(deadline), e.giveUp).Stop()
	e.open.Wait()
	e.mu.Lock()
	e.closed = true
	e.alarm.Stop()
	e.changed.Broadcast()
	e.mu.Unlock()
	e.running.Wait()
}
