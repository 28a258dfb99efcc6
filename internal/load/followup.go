package load

import (
	"context"
	"strings"
	"sync"
	"time"

	"seckillctl/internal/history"
	"seckillctl/internal/target"
)

// followUpConnections carry the polls, and as many again the payments and cancellations, so that they hold up no buy.
const followUpConnections = 64

// errand is a request that a buyer has yet to make about a buy.
type errand struct {
	buy  history.Request
	vars *target.Vars
	due  time.Duration
}

// errands is a queue and the senders that work it off. All errands wait equally long, so first in is first due.
type errands struct {
	senders []*sender
	running sync.WaitGroup
	open    sync.WaitGroup // errands that are queued or under way

	mu      sync.Mutex
	changed *sync.Cond
	queue   []*errand
	closed  bool
}

func (g *Generator) newErrands() *errands {
	e := &errands{}
	e.changed = sync.NewCond(&e.mu)
	for i := range min(followUpConnections, len(g.senders)) {
		e.senders = append(e.senders, g.newSender(i))
	}
	return e
}

func (e *errands) add(job *errand) {
	e.open.Add(1)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.queue = append(e.queue, job)
	e.changed.Signal()
}

func (e *errands) next() *errand {
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(e.queue) == 0 {
		if e.closed {
			return nil
		}
		e.changed.Wait()
	}
	job := e.queue[0]
	e.queue[0], e.queue = nil, e.queue[1:]
	return job
}

// start has run make each errand's request when it is due, or at once if ctx has ended. It reports whether to go again.
func (e *errands) start(ctx context.Context, run func(*sender, *errand) bool) {
	for _, s := range e.senders {
		e.running.Go(func() {
			defer s.conn.Close()
			for job := e.next(); job != nil; job = e.next() {
				if s.sleepUntil(ctx, job.due); run(s, job) {
					e.add(job)
				}
				e.open.Done()
			}
		})
	}
}

func (e *errands) finish() {
	e.open.Wait()
	e.mu.Lock()
	e.closed = true
	e.changed.Broadcast()
	e.mu.Unlock()
	e.running.Wait()
}

// startFollowUps returns the function that ends the asking again.
func (g *Generator) startFollowUps(ctx context.Context) context.CancelFunc {
	asking, giveUp := context.WithCancel(ctx)
	g.polls.start(asking, func(s *sender, job *errand) bool {
		if asking.Err() == nil && !s.poll(ctx, job) {
			return true
		}
		s.conclude(&job.buy, job.vars)
		return false
	})
	g.afterSales.start(asking, func(s *sender, job *errand) bool { return asking.Err() == nil && s.afterSale(ctx, job) })
	return giveUp
}

// FollowUp returns when every queued buy is resolved and every payment and cancellation made, or after patience.
func (g *Generator) FollowUp(ctx context.Context, patience time.Duration) {
	defer context.AfterFunc(ctx, g.abortSoon)()
	defer g.giveUpAsking()
	defer time.AfterFunc(patience, g.giveUpAsking).Stop()
	g.polls.finish()
	g.afterSales.finish()
}

// conclude records a buy whose outcome will not change any more, and lets its buyer pay or cancel.
func (s *sender) conclude(buy *history.Request, vars *target.Vars) {
	s.lane.Add(buy)
	s.meter.conclude(buy)
	if step, _ := s.intention(buy.Buyer); buy.Final == history.Won && step != nil {
		s.afterSales.add(newErrand(buy, vars, buy.Resolved))
	}
}

func newErrand(buy *history.Request, vars *target.Vars, due time.Duration) *errand {
	job := &errand{*buy, vars.Clone(), due}
	job.buy.Order = strings.Clone(buy.Order)
	return job
}

// intention is what a buyer does with a win: pay, cancel, or nothing.
func (g *Generator) intention(buyer int) (*target.Step, history.Action) {
	crowd := g.schedule.Crowd
	switch lot := 100 * g.schedule.draw(buyer, drawIntention); {
	case lot < float64(crowd.Pays):
		return g.target.Pay, history.Pay
	case lot < float64(crowd.Pays+crowd.Cancels):
		return g.target.Cancel, history.Cancel
	}
	return nil, history.Buy
}

// poll asks once what has become of a queued buy, and reports whether that is now known.
// A poll that is throttled, or that fails, says nothing about the buy.
func (s *sender) poll(ctx context.Context, job *errand) bool {
	r := s.ask(ctx, s.target.Poll, history.Poll, job)
	if r.Outcome == history.Queued || r.Outcome == history.Throttled || r.Outcome.IsError() {
		return false
	}
	job.buy.Final, job.buy.Resolved, job.buy.Order = r.Outcome, r.Answered, strings.Clone(r.Order)
	return true
}

// afterSale pays or cancels, and reports whether the buyer was told to try again. A doubt is never a reason to.
func (s *sender) afterSale(ctx context.Context, job *errand) bool {
	step, action := s.intention(job.buy.Buyer)
	outcome := s.ask(ctx, step, action, job).Outcome
	return step.Every > 0 && (outcome == history.Queued || outcome == history.Throttled)
}

func (s *sender) ask(ctx context.Context, step *target.Step, action history.Action, job *errand) history.Request {
	buy := &job.buy
	r := history.Request{Seq: buy.Seq, Action: action, Late: buy.Late, Stage: buy.Stage, Buyer: buy.Buyer, Quantity: buy.Quantity, Scheduled: s.clock.Now()}
	s.send(ctx, step, job.vars, &r, s.schedule.Client.Timeout.Std())
	if action != history.Poll {
		r.Order = buy.Order // ties it to the win, whatever its own reply named
	}
	s.lane.Add(&r)
	job.due = r.Answered + step.Every
	return r
}
