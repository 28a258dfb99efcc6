package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load"
	"seckillctl/internal/rehearsal/watch"
	"seckillctl/internal/service"
	"seckillctl/internal/service/settle"
	"seckillctl/internal/service/users"
)

// dialLead is how long before a fixed start the connections are opened. Any sooner, and they would be closed as idle.
const dialLead = 5 * time.Second

// Start is the first step. It returns at the moment when the load is to begin, with a fresh sale, buyers who are logged
// in, open connections and a running clock.
func Start(ctx context.Context, run *Recorder, system service.System, share Share) (*Sale, error) {
	inTime := ctx
	if !run.StartAt.IsZero() {
		deadline, late := share.ReadyBy(run.StartAt)
		var cancel context.CancelFunc
		inTime, cancel = context.WithDeadlineCause(ctx, deadline, late)
		defer cancel()
	}
	sale := &Sale{Recorder: run, system: system}
	started, err := prepare(inTime, run, system, share)
	if err == nil {
		sale.generator = load.New(run.Scenario, share.Part(), run.target, run.History, run.ID)
		if !run.StartAt.IsZero() {
			started.LoadStart = run.StartAt
			run.Display.WaitUntil(ctx, run.StartAt.Add(-dialLead), "for the start at "+run.StartAt.Format(time.RFC3339))
		}
		err = sale.generator.Dial(inTime)
	}
	if ctx.Err() != nil && err != nil {
		err = context.Cause(ctx) // such as a part that has ended, which is why the rest failed
	} else if late := context.Cause(inTime); late != nil && ctx.Err() == nil {
		err = errors.Join(late, err)
	}
	if err != nil {
		if sale.generator != nil {
			sale.generator.Close()
		}
		return nil, err
	}
	sale.begin(ctx, started, share)
	return sale, nil
}

// prepare ends with a fresh sale and its buyers.
func prepare(ctx context.Context, run *Recorder, system service.System, share Share) (sale service.Sale, err error) {
	defer noteRun(run, system)
	if err := load.CheckDescriptors(load.Connections(run.Scenario)); err != nil {
		return sale, err
	}
	if sale, err = run.StartSystem(ctx, system, run.StartAt); err != nil {
		return sale, err
	}
	if sale.AfterWarmUp != nil {
		if err := warmUp(ctx, run, sale); err != nil {
			return sale, err
		}
		if sale, err = sale.AfterWarmUp(ctx); err != nil {
			return sale, err
		}
	}
	if err := chooseUsers(run, sale); err != nil {
		return sale, err
	}
	own, err := share.Buyers(sale)
	if err != nil {
		return sale, err
	}
	if err := requireFreshSale(settle.Audit(ctx, sale.Target), history.SaleOf(run.Scenario.Sale)); err != nil {
		return sale, err
	}
	if err := run.LogIn(ctx, own); err != nil {
		return sale, err
	}
	run.History.Note(history.Event{Roster: &sale.Target.Users.Roster})
	return sale, nil
}

func noteRun(run *Recorder, system service.System) {
	record := history.Run{
		ID: run.ID, Version: run.Version, Repeat: run.Repeat,
		Machine: fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU()),
		Sale:    history.SaleOf(run.Scenario.Sale),
	}
	system.Describe(&record)
	run.History.Note(history.Event{Run: &record})
}

// WantedUsers says how many buyers the plan needs.
func (p Plan) WantedUsers() users.Want {
	return users.Want{Crowd: p.Scenario.Crowd.Users, Exactly: p.ExactCrowd, FewLate: p.FewLateBuyers}
}

func chooseUsers(run *Recorder, sale service.Sale) (err error) {
	list := run.Users
	if list == nil {
		if list, err = sale.File.ReadUsers(run.WantedUsers()); err != nil {
			return err
		}
	}
	if err := sale.Target.UseUsers(list, run.Scenario.Crowd.Bots); err != nil {
		return err
	}
	if count := sale.Target.Users.Roster.Count; count < run.Scenario.Crowd.Users {
		run.Scenario.Crowd.Users = count // a repeat of the run must not ask for more users than there are
		return run.Folder.WriteScenario(run.Scenario)
	}
	return nil
}

// ErrNotFresh says that the stores still hold an earlier sale.
var ErrNotFresh = errors.New("the sale is not fresh")

// requireFreshSale stops a run whose stock or orders would be wrong before its first request.
func requireFreshSale(audit history.Audit, sale history.Sale) error {
	if err := audit.Err(); err != nil {
		return err
	}
	var stale []string
	if audit.Orders != nil && len(audit.Orders.Rows) > 0 {
		stale = append(stale, fmt.Sprintf("the orders probe already finds %d orders", len(audit.Orders.Rows)))
	}
	for _, left := range audit.Stock {
		if stock := sale.StockOf(left.Item); left.Value != stock {
			stale = append(stale, fmt.Sprintf("%s holds %d units, and %s is %d",
				left.Name(), left.Value, left.StockKey(), stock))
		}
	}
	if audit.Backlog != nil && audit.Backlog.Value != 0 {
		stale = append(stale, fmt.Sprintf("the backlog is %d", audit.Backlog.Value))
	}
	if stale != nil {
		return fmt.Errorf("%w, so no load was sent: %s; "+
			"reset the sale, or add a `setup` command that resets it to the target file", ErrNotFresh, strings.Join(stale, "; "))
	}
	return nil
}

// begin starts the clock and the watch. If the start has slipped, the sale's window is recorded where it really lies.
func (s *Sale) begin(ctx context.Context, started service.Sale, share Share) {
	leads := share.Part().Index == 0
	s.Watch = watch.New(ctx, s.target, s.History)
	if leads {
		if err := s.Watch.Metrics(); err != nil && ctx.Err() == nil {
			s.Display.Say("The server's metrics could not be read, so the report may lack some: %v", err)
		}
	}
	s.Clock.Start = share.AwaitStart(ctx, s.Recorder, started)
	var slip time.Duration
	if !started.LoadStart.IsZero() {
		slip = s.Clock.Start.Sub(started.LoadStart)
	}
	if opens := s.Scenario.Sale.Opens.Std(); opens > 0 {
		s.Clock.Opens = new(opens - slip)
	}
	if closes := s.Scenario.Sale.Closes.Std(); closes > 0 {
		s.Clock.Closes = new(closes - slip)
	}
	s.History.Note(history.Event{Clock: &s.Clock})
	s.exits.loadBegan.Store(true)
	if s.Clock.Now() < 0 {
		return // a shard was interrupted before its start, and nothing can be recorded at a negative time
	}

	s.Watch.Usage(s.Clock, s.system.Processes)
	if leads {
		s.Watch.Stores(s.Clock)
	}
	if leads && s.watchesExpiry() {
		s.Watch.Cancellations(s.Clock)
	}
}
