package rehearsal

import (
	"cmp"
	"context"
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal/shards"
	"seckillctl/internal/service/target"
	"seckillctl/reports"
)

// ReadShardedUsers gives a target the buyers that the shards had. Call it before Merge.
func ReadShardedUsers(t *target.Target, set *shards.Set) error {
	if err := t.ReadUsers(set.Scenario.Crowd.Users, false); err != nil {
		return err
	}
	if err := t.SetAsideBots(set.Scenario.Crowd.Bots); err != nil {
		return err
	}
	if !set.HadBuyers(t.Users) {
		return input.Errorf(t.Path, "its users are not those that the shards had; merge with the same target file and users file")
	}
	return nil
}

// Merge ends the rehearsal whose load the shards sent: join, settle, late buyers, audit, check, report.
// It leaves an ordinary run in the plan's folder, and fails as Run does.
func Merge(ctx context.Context, plan Plan, set *shards.Set, trustClocks bool) (*reports.Report, error) {
	r := &rehearsal{Plan: plan, id: set.Run.ID}
	return r.record(ctx, func(ctx context.Context) error { return r.merge(ctx, set, trustClocks) })
}

func (r *rehearsal) merge(ctx context.Context, set *shards.Set, trustClocks bool) error {
	run := set.Run
	run.Repeat, run.Target = r.Repeat, r.Target.Path
	r.history.Note(history.Event{Run: &run})
	r.history.Note(history.Event{Roster: &set.Roster})
	r.Target.SellsSeveral, r.Target.CommandEnv = r.Scenario.Crowd.Quantity.Max > 1, CommandEnv(r.Scenario, r.id, set.StartAt())
	r.victim, r.keepSale = newOwnFaults(r.Target), true

	r.Display.Phase("join", 0, func() string { return "reading the shards' histories" })
	dates := r.Target.NewDateReader()
	joined, err := set.Join(ctx, r.history, dates.Read, trustClocks)
	if dates.Close(); err != nil {
		return err
	}
	r.joined, r.clock = joined, joined.Clock
	r.generator = load.New(r.Scenario, history.Whole, r.Target, r.history, r.id)
	r.generator.Resume(r.clock, joined.NextSeq)
	defer r.sampleStores(ctx)()

	r.awaitExpiry(ctx, joined.LastOrder)
	audit := r.settle(ctx)
	if !joined.LacksAny() && audit.Settled && audit.Orders.Readable() && r.readyLateBuyers(ctx, set.Roster, audit.Orders) {
		audit = r.sellWhatIsLeft(ctx, audit)
	}
	audit.CancelledBy = joined.CancelledBy
	// Teardown may wipe what another merge has yet to read.
	if r.keepSale = !set.AllEnded() || audit.Err() != nil || ctx.Err() != nil; r.keepSale && r.Target.Teardown != nil {
		r.Display.Say("Teardown was not run, so that you can merge again.")
	}
	return r.Folder.WriteAudit(audit)
}

// readyLateBuyers logs them in, and reports whether they are fresh.
func (r *rehearsal) readyLateBuyers(ctx context.Context, roster history.Roster, orders *history.Orders) bool {
	users := r.Target.Users
	err := r.logIn(ctx, func(buyer int) bool { return buyer >= users.Crowd })
	if err == nil && roster.Names != nil && users.Roster.Names != nil && roster.Names[users.Crowd] == "" { // logins give the ids
		copy(roster.Names[users.Crowd:], users.Roster.Names[users.Crowd:])
		r.history.Note(history.Event{Roster: &roster})
		err = target.RequireDistinct(roster.Names)
	}
	if err != nil {
		r.doubt("no late buyer was sent: " + cmp.Or(context.Cause(ctx), err).Error())
		return false
	}
	late := map[string]bool{}
	for buyer := users.Crowd; buyer < roster.Count; buyer++ {
		late[roster.Name(buyer)] = true
	}
	if slices.ContainsFunc(orders.Rows, func(order history.Order) bool { return late[order.Buyer] }) {
		r.doubt("the late buyers have orders already, as they do after a merge; the folder of the first merge has the verdict")
		return false
	}
	return true
}
