package reports

import (
	"fmt"
	"maps"
	"slices"

	"seckillctl/internal/check"
	"seckillctl/internal/history"
	"seckillctl/internal/measure"
)

// verdict passes a run only if nothing speaks against it and nothing is in doubt.
func (a *analysis) verdict(r *Report) (Verdict, []string) {
	var failures, unknowns []string
	for _, inv := range r.Invariants {
		switch check.Status(inv.Status) {
		case check.Violated:
			failures = append(failures, fmt.Sprintf("%s is violated: %s", inv.ID, inv.Note))
		case check.Unknown:
			unknowns = append(unknowns, fmt.Sprintf("%s is unknown: %s", inv.ID, inv.Note))
		}
	}
	for _, t := range r.Thresholds {
		switch t.Status {
		case missed:
			failures = append(failures, fmt.Sprintf("%s is %s against a threshold of %s", t.ID, t.Actual, t.Limit))
		case unjudged:
			unknowns = append(unknowns, fmt.Sprintf("%s cannot be judged: %s", t.ID, t.Note))
		}
	}
	doubts := slices.Concat(a.Doubts, a.doubtsAboutShards(), a.doubtsAboutEvidence(), a.doubtsAboutLoad(r), a.doubtsAboutViews(), a.doubtsAboutBots(),
		a.doubtsAboutFollowUps(), a.doubtsAboutStock(r), doubtsAboutFaults(r, len(a.scenario.Faults)))
	switch {
	case failures != nil:
		return Fail, append(failures, doubts...)
	case len(doubts)+len(unknowns) > 0:
		return Inconclusive, append(doubts, unknowns...)
	case !r.Orders.Read:
		return Pass, []string{"the replies show nothing wrong; no orders were audited"}
	}
	return Pass, []string{"every invariant that applies held"}
}

func (a *analysis) doubtsAboutEvidence() (doubts []string) {
	switch {
	case !a.Complete:
		doubts = append(doubts, "the history is cut short")
	case a.generator.Scheduled != a.figures.Total.Scheduled():
		doubts = append(doubts, fmt.Sprintf("%d requests were scheduled and the history holds %d", a.generator.Scheduled, a.figures.Total.Scheduled()))
	}
	if a.generator.Interrupted && len(a.Doubts) == 0 && a.Complete {
		doubts = append(doubts, "the load did not run to its end")
	}
	if !a.audited {
		return append(doubts, "the stores were never audited")
	}
	if a.audit.Down != "" {
		doubts = append(doubts, "the target is not alive: "+a.audit.Down)
	}
	if !a.audit.Settled && !a.generator.Interrupted {
		doubts = append(doubts, "the stores had not stopped moving; if they drain slowly, raise --settle")
	}
	switch backlog := a.audit.Backlog; {
	case backlog == nil:
	case backlog.Error != "":
		doubts = append(doubts, "the backlog could not be read: "+backlog.Error)
	case backlog.Value != 0 && a.audit.Settled:
		doubts = append(doubts, fmt.Sprintf("the backlog is stuck at %d", backlog.Value))
	}
	return doubts
}

func (a *analysis) doubtsAboutLoad(r *Report) (doubts []string) {
	unmatched := a.figures.Causes[history.ReplyUnmatched]
	if 2*unmatched > r.Load.Sent {
		doubts = append(doubts, fmt.Sprintf("no rule matches %s of the %s replies; add rules for those shown", comma(unmatched), comma(r.Load.Sent)))
	}
	if failed := a.figures.Total.Errors(); 2*unmatched <= r.Load.Sent && 2*failed > r.Load.Scheduled &&
		len(a.scenario.Faults) == 0 && a.scenario.Thresholds.ErrorRate == nil {
		doubts = append(doubts, fmt.Sprintf("%s of the %s buys got no usable answer", comma(failed), comma(r.Load.Scheduled)))
	}
	if a.Run.Polls && a.figures.StillQueued > 0 {
		doubts = append(doubts, fmt.Sprintf("%s queued buys were polled and never resolved; mend the rules of poll, or raise --settle", comma(a.figures.StillQueued)))
	}
	// A service that only ever says "queued" has winners too, if their orders appear.
	soldToQueued := r.Outcomes[history.Queued.String()] > 0 && a.Late != nil && a.Late.Units < r.Stock.Initial
	if r.Orders.Won <= r.LateBuyers.Won && !soldToQueued {
		doubts = append(doubts, "nobody won, so the sale was never put to the test")
	}
	// A min_rate speaks for the rate, even one of 0%. Only under faults is there none by default.
	if a.scenario.Thresholds.MinRate == nil && len(a.scenario.Faults) > 0 && !a.generator.Interrupted && a.shardsInStep() &&
		r.Load.Bottleneck == string(measure.Generator) && a.rate.Target > 0 && a.rate.Percent() < measure.RateHeld {
		doubts = append(doubts, "the generator could not hold the rate: "+r.Load.BottleneckNote)
	}
	return doubts
}

func (a *analysis) doubtsAboutFollowUps() (doubts []string) {
	f := a.figures
	judge := func(step string, tally measure.FollowUps, mustSucceed bool) {
		switch {
		case 2*tally.Unmatched > tally.Asked:
			doubts = append(doubts, fmt.Sprintf("no rule matches most of the replies to %s; add rules for those shown", step))
		case tally.Asked > 0 && tally.Acknowledged == 0 && (mustSucceed || tally.Errors == tally.Asked):
			doubts = append(doubts, fmt.Sprintf("none of the %s requests to %s was acknowledged; `report --user ID` shows a winner's", comma(tally.Asked), step))
		}
	}
	judge("pay.prepare", f.PayLinks, true)
	judge("pay", f.Pays, true)
	judge("pay.prepare by late payers", f.LatePayLinks, true)
	judge("pay at the deadline", f.LatePays, false) // a sound server may refuse them all
	judge("cancel", f.Cancels, true)
	return doubts
}

// doubtsAboutStock stands in for no-undersell, which is skipped without an orders probe.
func (a *analysis) doubtsAboutStock(r *Report) []string {
	mayHaveReturned := a.figures.Cancels.Asked > 0 || a.Run.Sale.PayWithin > 0 && a.Run.Sale.PayWithin <= a.audit.At
	if a.audit.Orders != nil || mayHaveReturned || len(r.Stock.Remaining) == 0 || r.Outcomes[history.SoldOut.String()] == 0 {
		return nil
	}
	if left := slices.Min(slices.Collect(maps.Values(r.Stock.Remaining))); left >= int64(a.scenario.Crowd.Quantity.Max) {
		return []string{fmt.Sprintf("buyers were told sold_out and %d units are left; add an orders probe to have that checked", left)}
	}
	return nil
}

func doubtsAboutFaults(r *Report, planned int) (doubts []string) {
	if len(r.Faults) < planned {
		doubts = append(doubts, "a planned fault never struck")
	}
	for _, f := range r.Faults {
		if !f.Landed {
			doubts = append(doubts, fmt.Sprintf("the fault %s at %s did not land: %s", f.Kind, f.At.clock(), f.Note))
		} else if f.Note != "" {
			doubts = append(doubts, fmt.Sprintf("%s at %s: %s", f.Kind, f.At.clock(), f.Note))
		}
	}
	return doubts
}
