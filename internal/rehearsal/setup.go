package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/settle"
	"seckillctl/internal/service/target"
)

// setUp ends with a fresh sale, its buyers, and open connections to it.
func (r *rehearsal) setUp(ctx context.Context) error {
	inTime, cancel := r.inTimeForStart(ctx)
	defer cancel()
	err := r.prepare(ctx, inTime)
	if err == nil {
		if !r.StartAt.IsZero() {
			r.loadStart = r.StartAt
			r.waitUntil(ctx, r.StartAt.Add(-warmUp), "for the start at "+r.StartAt.Format(time.RFC3339))
		}
		err = r.generator.Dial(inTime)
	}
	if late := context.Cause(inTime); late != nil && ctx.Err() == nil {
		return errors.Join(late, err)
	}
	return err
}

// prepare gives the bundled stack a context of its own, since that outlives the deadline of the preparations.
func (r *rehearsal) prepare(lasting, ctx context.Context) error {
	sale := r.Scenario.Sale
	run := history.Run{
		ID: r.id, Version: r.Version, Repeat: r.Repeat, Machine: fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU()),
		Sale: history.Sale{
			Stock: sale.Stock, PerUser: sale.PerUser, PayWithin: sale.PayWithin.Std(), PaidElsewhere: sale.PaidElsewhere,
		},
	}
	defer func() { r.history.Note(history.Event{Run: &run}) }()
	if err := load.CheckDescriptors(load.Connections(r.Scenario)); err != nil {
		return err
	}
	if r.Target != nil {
		run.Target, run.Polls = r.Target.Path, r.Target.Poll != nil
		if err := r.setUpOwnTarget(ctx); err != nil {
			return err
		}
	} else {
		if err := r.startStack(lasting); err != nil {
			return err
		}
		run.Parts, run.Emulated = r.stack.Parts, r.stack.Emulated
	}

	r.Target.SellsSeveral = r.Scenario.Crowd.Quantity.Max > 1
	if r.Target.Users == nil {
		if err := r.Target.ReadUsers(r.Scenario.Crowd.Users, r.ExactCrowd); err != nil {
			return err
		}
	}
	if err := r.Target.SetAsideBots(r.Scenario.Crowd.Bots); err != nil {
		return err
	}
	if count := r.Target.Users.Roster.Count; count < r.Scenario.Crowd.Users { // a repeat must not ask for more than there are
		r.Scenario.Crowd.Users = count
		if err := r.Folder.WriteScenario(r.Scenario); err != nil {
			return err
		}
	}
	own, err := r.dealBuyers()
	if err != nil {
		return err
	}
	if err := r.requireFreshSale(ctx); err != nil {
		return err
	}
	if err := r.logIn(ctx, own); err != nil {
		return err
	}
	r.history.Note(history.Event{Roster: &r.Target.Users.Roster})
	r.generator = load.New(r.Scenario, r.part(), r.Target, r.history, r.id)
	return nil
}

func (r *rehearsal) startStack(ctx context.Context) (err error) {
	parts := r.Scenario.Stack
	r.Display.Phase("start", 0, func() string {
		return fmt.Sprintf("%s on %s Redis, %s and %s", parts.Strategy, parts.Redis, parts.Queue, parts.DB)
	})
	r.stack, err = stack.Start(ctx, stack.Options{
		Scenario: r.Scenario, StockKey: r.StockKey, Links: chaos.NeedsLinks(r.Scenario), LogDir: r.Folder.Logs(), OnCrash: r.abort, Say: r.Display.Say,
	})
	if err != nil {
		return err
	}
	if r.bundled, err = chaos.NewBundled(ctx, r.stack); err != nil {
		return err
	}
	r.victim, r.loadStart = r.bundled, r.stack.LoadStart
	if r.stack.Emulated {
		r.Display.Say("No Redis is installed, so it is emulated: the verdict stands, but the timings mean nothing.")
	}
	if r.stack.Warning != "" {
		r.Display.Say("%s", r.stack.Warning)
	}
	if r.Target, err = target.Load(r.stack.TargetFile, nil); err != nil {
		return err
	}
	if r.FewLateBuyers {
		r.Target.UseFewLateBuyers()
	}
	return r.requireSteps()
}

// requireSteps holds the bundled server's target file to the scenario, which was checked before that file existed.
func (r *rehearsal) requireSteps() error {
	crowd, source := r.Scenario.Crowd, input.NewSource(r.Scenario.Name)
	crowd.ValidateViews(source, "the bundled server", slices.Sorted(maps.Keys(r.Target.Views)))
	if crowd.Pays+crowd.PaysLate > 0 && r.Target.Pay == nil || crowd.Cancels > 0 && r.Target.Cancel == nil {
		source.Problemf("crowd", "this server takes no payments or cancellations; remove pays, pays_late and cancels")
	}
	return source.Err()
}

// requireFreshSale stops a run whose books would be wrong before its first request.
func (r *rehearsal) requireFreshSale(ctx context.Context) error {
	audit := settle.Audit(ctx, r.Target)
	if err := audit.Err(); err != nil {
		return err
	}
	var stale []string
	if audit.Orders != nil && len(audit.Orders.Rows) > 0 {
		stale = append(stale, fmt.Sprintf("the orders probe already finds %d orders", len(audit.Orders.Rows)))
	}
	for _, reading := range audit.Stock {
		if reading.Value != int64(r.Scenario.Sale.Stock) {
			stale = append(stale, fmt.Sprintf("%s holds %d units, and sale.stock is %d", reading.Store, reading.Value, r.Scenario.Sale.Stock))
		}
	}
	if audit.Backlog != nil && audit.Backlog.Value != 0 {
		stale = append(stale, fmt.Sprintf("the backlog is %d", audit.Backlog.Value))
	}
	if stale != nil {
		return fmt.Errorf("the sale is not fresh, so no load was sent: %s; reset it first, or have `setup` in the target file do so", strings.Join(stale, "; "))
	}
	return nil
}

func (r *rehearsal) logIn(ctx context.Context, chosen func(buyer int) bool) error {
	const atOnce = 32 // a login is often slow on purpose, and is not what is being rehearsed
	var done atomic.Int64
	if len(r.Target.Login) > 0 {
		count := 0
		for buyer := range r.Target.Users.Roster.Count {
			if chosen(buyer) {
				count++
			}
		}
		r.Display.Phase("log in", 0, func() string { return fmt.Sprintf("%d of %d buyers", done.Load(), count) })
	}
	return r.Target.LogIn(ctx, r.id, chosen, min(atOnce, r.Scenario.Client.Connections), r.Scenario.Client.Timeout.Std(), &done)
}

func (r *rehearsal) tearDown(ctx context.Context) error {
	if r.generator != nil {
		r.generator.Close()
	}
	if r.stack != nil {
		if r.Target != nil {
			r.Target.Close()
		}
		r.stack.Stop()
	} else if r.victim != nil {
		return r.tearDownOwnTarget(ctx)
	}
	return nil
}
