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

// passOpenings begin the first reason of every pass, and of nothing else. A doubt is stored only as a reason, so
// this is how one shows beneath an edited verdict. Stored reports hold these words: add to them, and remove none.
var passOpenings = []string{"every invariant that applies held", "the replies show nothing wrong"}

// firstInvariants are in every report, whatever its release.
var firstInvariants = []string{
	"no-negative-stock", "no-oversell", "one-order-per-user", "counts-reconcile", "no-lost-order", "no-phantom-order",
	"no-undersell", "payment-final", "sale-window",
}

// grounds are what a stored file says against a pass, beside its verdict.
type grounds struct{ failures, doubts []string }

// contradict fails unless the verdict is the one that follows from the grounds and the reasons.
func (g grounds) contradict(verdict Verdict, reasons []string) error {
	if len(reasons) == 0 || !verdict.IsValid() {
		return errors.New("it lacks its verdict")
	}
	passes := slices.ContainsFunc(passOpenings, func(words string) bool { return strings.HasPrefix(reasons[0], words) })
	var but string
	switch {
	case verdict != Fail && g.failures != nil:
		but = g.failures[0]
	case verdict == Fail && g.failures == nil:
		but = "no invariant is violated and no threshold is missed"
	case verdict == Pass && g.doubts != nil:
		but = g.doubts[0]
	case passes != (verdict == Pass):
		but = fmt.Sprintf("its first reason is %q", reasons[0])
	default:
		return nil
	}
	return fmt.Errorf("its verdict is %s, but %s", verdict, phrase.Printable(but))
}

// Contradiction fails if the verdict does not follow from the rest of the report.
func (r *Report) Contradiction() error {
	var g grounds
	note := func(id, status, sound, failed string) {
		switch status {
		case sound, string(invariant.Skipped):
		case failed:
			g.failures = append(g.failures, id+" is "+status)
		default:
			g.doubts = append(g.doubts, fmt.Sprintf("%s has the status %q", id, status))
		}
	}
	doubtIf := func(holds bool, doubt string) {
		if holds {
			g.doubts = append(g.doubts, doubt)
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
		doubtIf(!f.Landed, "the fault "+f.Kind+" did not land")
	}
	doubtIf(r.Shard != nil, "it is one shard of a run")
	doubtIf(!r.Run.Audited, "the stores were never audited")
	doubtIf(r.Run.TargetDown != "", "the target was not alive")
	worse := func(d Difference) bool { return d.Regressed }
	if r.Baseline != nil && r.Verdict != Inconclusive && slices.ContainsFunc(r.Baseline.Differences, worse) {
		g.failures = append(g.failures, "a figure is worse than in its baseline")
	}
	return g.contradict(r.Verdict, r.Reasons)
}

// Contradiction fails if the status or a row's verdict does not follow from the rest of the comparison.
func (c *Comparison) Contradiction() error {
	if c.Status == Complete && len(c.NotRun) > 0 {
		return fmt.Errorf("its status is complete, but %s was not run", phrase.Printable(c.NotRun[0].Strategy))
	}
	for _, row := range c.Rows {
		var g grounds
		for _, id := range row.Broken {
			g.failures = append(g.failures, id+" is violated")
		}
		if row.Verdict == Fail { // a missed threshold is only among the reasons
			g.failures = append(g.failures, row.Reasons...)
		}
		if err := g.contradict(row.Verdict, row.Reasons); err != nil {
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
		but = "the search did not end, or had an emulated Redis"
	case !bounds.Confirmed() || bounds.Best != c.QPS:
		but = fmt.Sprintf("its steps do not confirm %d buys a second", c.QPS)
	default:
		return nil
	}
	return fmt.Errorf("its verdict is %s, but %s", c.Verdict, but)
}
