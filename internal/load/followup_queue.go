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

// followUpConnections is the number for each kind of follow-up, so that one kind delays neither buys nor other kinds.
const followUpConnections = 64

// followUp is a request that a buyer has yet to make about a buy: a poll, a payment or a cancellation.
type followUp struct {
	buy  history.Request
	vars *target.Vars
	due  time.Duration
}

func newFollowUp(buy *history.Request, vars *target.Vars, due time.Duration) *followUp {
	job := &followUp{*buy, vars.Clone(), due}
	job.buy.Order = strings.Clone(buy.Order)
	return job
}

// byDue is a heap of follow-ups, with the earliest first.
type byDue []*followUp

func (h byDue) Len() int           { return len(h) }
func (h byDue) Less(i, j int) bool { return h[i].due < h[j].due }
func (h byDue) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byDue) Push(job any)      { *h = append(*h, job.(*followUp)) }

func (h *byDue) Pop() any {
	last := len(*h) - 1
	job := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return job
}

// followUpQueue is a queue with its own senders. A follow-up takes no sender before its scheduled time.
type followUpQueue struct {
	senders []*sender
	running sync.WaitGroup
	open    sync.WaitGroup // follow-ups that are queued or under way
	giveUp  context.CancelFunc

	mu      sync.Mutex
	changed *sync.Cond
	timer   *time.Timer // for the first follow-up
	queue   byDue
	closed  bool
}

// newFollowUpQueue has no senders unless it is needed.
func (g *Generator) newFollowUpQueue(needed bool) *followUpQueue {
	q := &followUpQueue{}
	q.changed = sync.NewCond(&q.mu)
	for i := 0; needed && i < min(followUpConnections, len(g.senders)); i++ {
		q.senders = append(q.senders, g.newSender(i))
	}
	return q
}

func (q *followUpQueue) add(job *followUp) {
	q.open.Add(1)
	q.mu.Lock()
	defer q.mu.Unlock()
	heap.Push(&q.queue, job)
	q.changed.Signal()
}

func (q *followUpQueue) wake() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.changed.Signal()
}

// next waits for a follow-up whose time has come, or for any once asking has ended. It returns nil after finish.
func (q *followUpQueue) next(asking context.Context, clock history.Clock) *followUp {
	q.mu.Lock()
	defer q.mu.Unlock()
	for ; !q.closed; q.changed.Wait() {
		if len(q.queue) == 0 {
			continue
		}
		if wait := q.queue[0].due - clock.Now(); wait > 0 && asking.Err() == nil {
			q.timer.Reset(wait)
			continue
		}
		q.changed.Signal() // another sender must now watch for the one after it
		return heap.Pop(&q.queue).(*followUp)
	}
	return nil
}

// start calls run for each follow-up at its scheduled time, and run reports whether to ask again.
// Once ctx has ended or the deadline of finish has passed, the follow-ups that are left go to drop.
func (q *followUpQueue) start(ctx context.Context, run func(*sender, *followUp) bool, drop func(*sender, *followUp)) {
	asking, giveUp := context.WithCancel(ctx)
	q.giveUp, q.timer = giveUp, time.AfterFunc(0, q.wake)
	context.AfterFunc(asking, q.wake)
	for _, s := range q.senders {
		q.running.Go(func() {
			defer s.conn.Close()
			for job := q.next(asking, s.clock); job != nil; job = q.next(asking, s.clock) {
				if asking.Err() != nil {
					drop(s, job)
				} else if run(s, job) {
					q.add(job)
				}
				q.open.Done()
			}
		})
	}
}

// finish returns when no follow-up is left, and stops asking at the deadline.
func (q *followUpQueue) finish(deadline time.Time) {
	defer q.giveUp()
	defer time.AfterFunc(time.Until(deadline), q.giveUp).Stop()
	q.open.Wait()
	q.mu.Lock()
	q.closed = true
	q.timer.Stop()
	q.changed.Broadcast()
	q.mu.Unlock()
	q.running.Wait()
}
