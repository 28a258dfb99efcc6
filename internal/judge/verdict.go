package judge

import (
	"errors"
	"fmt"

	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/phrase"
)

// Verdict is how a run ended.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

// The first reason of every pass starts with one of these, and no other reason does. A doubt is stored only as a
// reason, so Contradiction needs them to notice an inconclusive report that was edited into a pass. Every release that
// reads this format version looks for these exact words: change only the text after them.
const (
	passByAudit   = "every invariant that applies held"
	passByReplies = "the replies show nothing wrong"
)

// IsValid reports whether v is one of the three verdicts.
func (v Verdict) IsValid() bool { return v == Pass || v == Fail || v == Inconclusive }

// RequireVerdict fails for a report that was never judged, such as the zero Report.
func (r *Report) RequireVerdict() error {
	if !r.Verdict.IsValid() || len(r.Reasons) == 0 {
		return errors.New("this report has no verdict; get it from reports.Open or Recheck")
	}
	return nil
}

// verdict passes a run only if there is no failure and no doubt.
func (a *analysis) verdict(r *Report) (Verdict, []string) {
	var failures, unknowns []string
	for _, inv := range r.Invariants {
		switch invariant.Status(inv.Status) {
		case invariant.Held, invariant.Skipped:
		case invariant.Violated:
			failures = append(failures, fmt.Sprintf("%s is violated: %s", inv.ID, inv.Note))
		default:
			unknowns = append(unknowns, fmt.Sprintf("%s could not be checked: %s", inv.ID, inv.Note))
		}
	}
	failures = append(failures, r.exitSummaries(false)...)
	for _, t := range r.Thresholds {
		switch t.Status {
		case Met, NotApplicable:
		case Missed:
			failures = append(failures, t.whyMissed())
		default:
			unknowns = append(unknowns, fmt.Sprintf("%s cannot be judged: %s", t.ID, t.Note))
		}
	}
	doubts := a.doubts(r)
	switch {
	case failures != nil:
		return Fail, append(failures, doubts...)
	case len(doubts)+len(unknowns) > 0:
		return Inconclusive, append(doubts, unknowns...)
	case !r.Orders.Read:
		return Pass, []string{passByReplies + "; no orders were audited, so a lost order would not be found"}
	}
	return Pass, append([]string{passByAudit + ", so no violation was found"}, a.findings.Caveats...)
}

func (t Threshold) whyMissed() string {
	limit := phrase.SpaceUnit(t.Limit)
	if t.Actual == neverRecovered {
		return fmt.Sprintf("the service never recovered, so %s misses its threshold of %s", t.ID, limit)
	}
	return fmt.Sprintf("%s is %s, which misses its threshold of %s", t.ID, t.Actual, limit)
}
