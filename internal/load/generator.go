// Package load sends a scenario's crowd at a target and records every request in the history.
package load

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/request"
	"seckillctl/internal/service/target"
	"seckillctl/scenarios"
)

const (
	dueQueue      = 4096
	dialsAtOnce   = 64
	dialTimeout   = 5 * time.Second
	interruptWait = time.Second           // for replies that are under way
	refusedPause  = 10 * time.Millisecond // keeps a closed loop from spinning on a dead target
)

// Generator is an open-model load generator: a slow target delays no request's scheduled time.
// Call Dial, Run, FollowUp, LateBuyers if need be, and Close.
type Generator struct {
	Meter *Meter

	schedule schedule
	target   *target.Target
	history  *history.Writer
	runID    string
	clock    history.Clock
	views    []view
	senders  []*sender
	bots     []*sender // client by client
	twins    []*sender
	choice   request.Slot // of {{item}} or {{seat}}
	nextSeq  atomic.Int64
	fresh    []int // the late buyers who cannot have an order yet, in the order that they will ask

	polls, botPolls, afterSales, latePayments *followUpQueue
}

// New prepares a generator for a target whose users have been read, and that has every step which the scenario needs.
// It sends one part of the load, and there must be a person for each part.
func New(
	scenario scenarios.Scenario, part history.Part, t *target.Target, writer *history.Writer, runID string,
) *Generator {
	g := &Generator{
		Meter: newMeter(), schedule: newSchedule(scenario, t.Users.People(), part),
		target: t, history: writer, runID: runID, choice: t.File.Choice(),
	}
	for buyer := t.Users.Crowd; buyer < t.Users.Roster.Count; buyer++ {
		g.fresh = append(g.fresh, buyer)
	}
	for i := range scenario.Client.Connections {
		g.senders = append(g.senders, g.newSender(i))
	}
	g.planViews()
	crowd := scenario.Crowd
	g.bots = g.newBots()
	g.polls, g.botPolls = g.newFollowUpQueue(true), g.newFollowUpQueue(g.bots != nil)
	g.afterSales, g.latePayments = g.newFollowUpQueue(crowd.FollowsUp()), g.newFollowUpQueue(crowd.PaysLate > 0)
	g.addTwins()
	return g
}

// Dial opens every connection before the timed load. The connections spread over the addresses of each host name.
func (g *Generator) Dial(ctx context.Context) error {
	pool := g.target.Pool.Spread(ctx)
	for _, s := range g.allSenders() {
		s.conn.Use(pool)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(dialsAtOnce)
	senders := slices.Concat(g.senders, g.bots, g.twins)
	for _, s := range senders {
		group.Go(func() error { return s.conn.Open(ctx, time.Now(), dialTimeout) })
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("cannot open %d connections to the target: %w", len(senders), err)
	}
	return nil
}

// Run sends the load, and returns once every scheduled request is answered or given up. Cancelling ctx stops it early.
func (g *Generator) Run(ctx context.Context, clock history.Clock) {
	g.clock = clock
	g.startFollowUps(ctx)
	stopWatching := watchSelf()
	defer context.AfterFunc(ctx, g.abortSoon)()

	var running sync.WaitGroup
	g.startBots(ctx, &running)
	if g.schedule.Load[0].QPS == scenarios.MaxRate {
		for _, s := range g.senders {
			running.Go(func() { g.closedLoop(ctx, s) })
		}
	} else {
		due := make(chan job, dueQueue)
		for _, s := range g.senders {
			running.Go(func() {
				for j := range due {
					s.buy(ctx, j)
				}
			})
		}
		g.pace(ctx, due)
	}
	running.Wait()

	report := stopWatching()
	report.Interrupted = ctx.Err() != nil
	report.Scheduled, report.Ended, report.Connections = g.nextSeq.Load(), clock.Now(), len(g.senders)
	for _, s := range g.senders {
		report.Waited += s.waited
	}
	g.history.Note(history.Event{Generator: &report})
}

// pace hands over, at each wake-up, every job whose time has come. If the senders fall behind it waits for them,
// which loses nothing: a job's time comes from its number.
func (g *Generator) pace(ctx context.Context, due chan<- job) {
	defer close(due)
	var now time.Duration
	for j := range g.inWaves(ctx, g.schedule.jobs()) {
		if j.due > now {
			g.sleepUntil(ctx, j.due)
			now = g.clock.Now()
		}
		if ctx.Err() != nil {
			return
		}
		due <- j
		g.nextSeq.Add(1)
	}
	g.sleepUntil(ctx, g.schedule.Length())
}

func (g *Generator) closedLoop(ctx context.Context, s *sender) {
	end := g.schedule.Length()
	for s.freeAt = g.clock.Now(); s.freeAt < end && ctx.Err() == nil; {
		if s.buy(ctx, g.schedule.closedLoopJob(g.nextSeq.Add(1)-1, s.freeAt)) == history.NotSent {
			wait.Sleep(ctx, refusedPause)
			s.freeAt = g.clock.Now()
		}
	}
}

func (g *Generator) allSenders() []*sender {
	return slices.Concat(g.senders, g.bots, g.twins, g.polls.senders, g.botPolls.senders, g.afterSales.senders,
		g.latePayments.senders)
}

func (g *Generator) abortSoon() {
	time.AfterFunc(interruptWait, func() {
		for _, s := range g.allSenders() {
			s.conn.Abort()
		}
	})
}

func (g *Generator) sleepUntil(ctx context.Context, at time.Duration) {
	if left := at - g.clock.Now(); left > 0 {
		wait.Sleep(ctx, left)
	}
}

// Close drops the connections.
func (g *Generator) Close() {
	for _, s := range slices.Concat(g.senders, g.bots, g.twins) {
		s.conn.Close()
	}
}
