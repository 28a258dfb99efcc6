package cause

import (
	"fmt"
	"math"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/phrase"
)

const (
	// nearStart is how far from a fault's start a case still counts as at its start. A case has the time of its win,
	// and a fault can lose a win that was told a moment before.
	nearStart = time.Second
	// mostChance is how likely it may be that cases which are spread like the sale fall into a window so often.
	mostChance = 0.01
)

// untimed are the invariants whose cases show when the stock ran out or was read, and not when something went wrong.
var untimed = []string{"no-negative-stock", "no-oversell", "counts-reconcile", "no-undersell"}

// clusters finds, for each violated invariant, the fault in whose window most of its cases lie.
func clusters(faults []history.Fault, audit history.Audit, findings *invariant.Findings) (causes []Cause) {
	for _, result := range findings.Results {
		if result.Status != invariant.Violated || slices.Contains(untimed, result.ID) {
			continue
		}
		times := slices.Sorted(slices.Values(result.Times))
		var most []time.Duration
		var beside history.Fault
		for _, f := range faults {
			for _, end := range []time.Duration{min(f.Struck+nearStart, f.Ready), f.Healed, f.Ready} {
				// A case that no request explains has the time of the audit.
				inside := within(times, f.Start-nearStart, min(end, audit.At-1))
				if len(inside) > len(most) &&
					standsOut(len(inside), len(times), shareOfSale(findings.Wins, min(f.Start, inside[0]), end)) {
					most, beside = inside, f
				}
			}
		}
		if most != nil {
			causes = append(causes, cluster(result.ID, most, len(times), beside))
		}
	}
	return causes
}

func within(sorted []time.Duration, from, to time.Duration) []time.Duration {
	first, _ := slices.BinarySearch(sorted, from)
	end, _ := slices.BinarySearch(sorted, to+1)
	return sorted[first:max(first, end)]
}

// shareOfSale is how much of the selling time a window covers, or how many of the wins if that is more.
func shareOfSale(wins []time.Duration, from, to time.Duration) float64 {
	if len(wins) == 0 || wins[0] == wins[len(wins)-1] {
		return 1
	}
	first, last := wins[0], wins[len(wins)-1]
	return max(float64(min(to, last)-max(from, first))/float64(last-first),
		float64(len(within(wins, from, to)))/float64(len(wins)))
}

// standsOut reports that most cases lie in a window which covers at most half of the sale, and not by chance.
func standsOut(inside, all int, share float64) bool {
	found := float64(inside) / float64(all)
	if share > 0.5 || found <= 0.5 || found < 1.5*share {
		return false
	}
	// The Chernoff bound on the tail of a binomial distribution.
	chance := float64(inside) * math.Log(share/found)
	if inside < all {
		chance += float64(all-inside) * math.Log((1-share)/(1-found))
	}
	return chance <= math.Log(mostChance)
}

func cluster(id string, inside []time.Duration, all int, f history.Fault) Cause {
	from, to := inside[0], inside[len(inside)-1]
	which := fmt.Sprintf("%s of the %s cases", phrase.Comma(len(inside)), phrase.Comma(all))
	if all == 1 {
		which = "The only case"
	} else if len(inside) == all {
		which = fmt.Sprintf("All %s cases", phrase.Comma(all))
	}
	when := fmt.Sprintf("between %s and %s", clock(from), clock(to))
	if clock(from) == clock(to) {
		when = "at " + clock(from)
	}
	relation := "during"
	switch {
	case to < f.Start:
		relation = "just before"
	case from > f.Healed:
		relation = "just after"
	case from < f.Start || to > f.Healed:
		relation = "during or close to"
	}
	return Cause{
		Kind: CasesCluster, Subject: id, From: from, To: to, Faults: []history.Fault{f},
		Figures:  map[string]int64{"in_window": int64(len(inside)), "cases": int64(all)},
		Sentence: fmt.Sprintf("%s of %s happened %s, %s %s.", which, id, when, relation, Name(f)),
	}
}
