package judge

import (
	"errors"
	"fmt"
	"slices"

	"seckillctl/internal/judge/invariant"
)

// Verdict is how a run ended.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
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

// verdict passes a run only if nothing speaks against it and nothing is in doubt.
func (a *analysis) verdict(r *Report) (Verdict, []string) {
	var failures, unknowns []string
	for _, inv := range r.Invariants {
		switch invariant.Status(inv.Status) {
		case invariant.Held, invariant.Skipped:
		case invariant.Violated:
			failures = append(failures, fmt.Sprintf("%s is violated: %s", inv.ID, inv.Note))
		default:
			unknowns = append(unknowns, fmt.Sprintf("%s is unknown: %s", inv.ID, inv.Note))
		}
	}
	for _, t := range r.Thresholds {
		switch t.Status {
		case Met, NotApplicable:
		case Missed:
			failures = append(failures, fmt.Sprintf("%s is %s against a threshold of %s", t.ID, t.Actual, t.Limit))
		default:
			unknowns = append(unknowns, fmt.Sprintf("%s cannot be judged: %s", t.ID, t.Note))
		}
	}
	doubts := slices.Concat(a.Doubts, a.doubtsAboutShards(), a.doubtsAboutEvidence(), a.doubtsAboutLoad(r), a.doubtsAboutViews(), a.doubtsAboutBots(),
		a.doubtsAboutFollowUps(), a.doubtsAboutFaults(r))
	switch {
	case failures != nil:
		return Fail, append(failures, doubts...)
	case len(doubts)+len(unknowns) > 0:
		return Inconclusive, append(doubts, unknowns...)
	case !r.Orders.Read:
		return Pass, []string{"the replies show nothing wrong; no orders were audited"}
	}
	return Pass, append([]string{"every invariant that applies held"}, a.findings.Caveats...)
}
