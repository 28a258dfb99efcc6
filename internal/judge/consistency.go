package judge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/judge/ratesearch"
)

// firstInvariants are in every report, whatever its release.
var firstInvariants = []string{
	"no-negative-stock", "no-oversell", "one-order-per-user", "counts-reconcile", "no-lost-order", "no-phantom-order",
	"no-undersell", "payment-final", "sale-window",
}

// objections are what a stored file holds against a pass, apart from its verdict.
type objections struct{ failures, doubts []string }

// contradict fails unless the verdict is the one that follows from the objections and the reasons.
func (o objections) contradict(verdict Verdict, reasons []string) error {
	if len(reasons) == 0 || !verdict.IsValid() {
		return errors.New("it has no verdict")
	}
	passes := strings.HasPrefix(reasons[0], passByAudit) || strings.HasPrefix(reasons[0], passByReplies)
	var but string
	switch {
	case verdict != Fail && o.failures != nil:
		but = o.failures[0]
	case verdict == Fail && o.failures == nil:
		but = "no invariant is violated, no threshold is missed and no part stayed down"
	case verdict == Pass && o.doubts != nil:
		but = o.doubts[0]
	case passes != (verdict == Pass):
		but = fmt.Sprintf("its first reason is %q", reasons[0])
	default:
		return nil
	}
	return fmt.Errorf("its verdict is %s, but %s", verdict, phrase.Printable(but))
}

// Contradiction fails if the verdict does not follow from the rest of the report.
func (r *Report) Contradiction() error {
	var o objections
	note := func(id, status, passed, failed string) {
		switch status {
		case passed, string(invariant.Skipped):
		case failed:
			o.failures = append(o.failures, id+" is "+status)
		default:
			o.doubts = append(o.doubts, fmt.Sprintf("%s has the status %q", id, status))
		}
	}
	doubtIf := func(holds bool, doubt string) {
		if holds {
			o.doubts = append(o.doubts, doubt)
		}
	}
	for _, inv := range r.Invariants {
		note(inv.ID, inv.Status, string(invariant.Held), Violated)
		doubtIf(inv.Count > 0 || len(inv.Examples) > 0, inv.ID+" has cases of a violation")
	}
	for _, id := range firstInvariants {
		doubtIf(!slices.ContainsFunc(r.Invariants, func(inv Invariant) bool { return inv.ID == id }), id+" is missing")
	}
	for _, t := range r.Thresholds {
		note("the threshold "+t.ID, t.Status, Met, Missed)
	}
	for _, f := range r.Faults {
		doubtIf(!f.Landed, "the fault "+phrase.Fault(f.Kind, f.Node)+" did not hit the sale")
	}
	for _, e := range r.Exits {
		if !e.Restarted && r.Shard == nil {
			o.failures = append(o.failures, "the part "+e.Part+" ended by itself")
		}
	}
	doubtIf(r.Shard != nil, "it is one shard of a run")
	doubtIf(!r.Run.Audited, "the stores were never audited")
	doubtIf(r.Run.TargetDown != "", "the target was not alive")
	worse := func(d Difference) bool { return d.Regressed }
	if r.Baseline != nil && r.Verdict != Inconclusive && slices.ContainsFunc(r.Baseline.Differences, worse) {
		o.failures = append(o.failures, "a figure is worse than in its baseline")
	}
	return o.contradict(r.Verdict, r.Reasons)
}

// Contradiction fails if the status or a row's verdict does not follow from the rest of the comparison.
func (c *Comparison) Contradiction() error {
	if c.Status == Complete && len(c.NotRun) > 0 {
		return fmt.Errorf("its status is complete, but %s was not run", phrase.Printable(c.NotRun[0].Strategy))
	}
	for _, row := range c.Rows {
		var o objections
		for _, id := range row.Broken {
			o.failures = append(o.failures, id+" is violated")
		}
		if row.Verdict == Fail { // a missed threshold is only among the reasons
			o.failures = append(o.failures, row.Reasons...)
		}
		if err := o.contradict(row.Verdict, row.Reasons); err != nil {
			return fmt.Errorf("in the row of %s, %w", phrase.Printable(row.Strategy), err)
		}
	}
	return nil
}

// Contradiction fails if the verdict or the rate does not follow from the steps.
func (c *Capacity) Contradiction() error {
	bounds := ratesearch.Bound(c.Tries())
	var but string
	switch {
	case c.Verdict != Fail && slices.ContainsFunc(c.Steps, func(s CapacityStep) bool { return s.Result == Violated }):
		but = "a step violated an invariant"
	case c.Verdict != Pass && c.QPS != 0:
		but = "it gives a capacity"
	case c.Verdict != Pass:
		return nil
	case c.Status != Complete || c.Emulated:
		but = "the search did not end, or it used an emulated Redis"
	case !bounds.Confirmed() || bounds.Best != c.QPS:
		but = fmt.Sprintf("its steps do not confirm %d buys a second", c.QPS)
	default:
		return nil
	}
	return fmt.Errorf("its verdict is %s, but %s", c.Verdict, but)
}
