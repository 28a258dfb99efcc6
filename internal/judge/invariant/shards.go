package invariant

import (
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// What a history that was merged from shards cannot show: the requests of a shard that is not there, and the order of
// two moments that were timed by different clocks.

// lacksAny reports whether any request may be missing from the history.
func (f *facts) lacksAny() bool { return !f.Complete || f.Merge.LacksAny() }

// lacks reports whether requests of a buyer, who may be nobody, may be missing from the history.
func (f *facts) lacks(buyer int) bool {
	if !f.Complete || f.Merge == nil || buyer == nobody || f.Roster.Anonymous {
		return f.lacksAny()
	}
	owner := f.Merge.Split.Owner(buyer)
	return owner != history.NoShard && f.Merge.Lacks(owner)
}

func (f *facts) whyLacking() string {
	if f.Complete {
		return "the requests of a shard are missing, and they may have created the unexplained orders"
	}
	return cutShort
}

// mayHideCancellation reports a buyer who may have cancelled on a shard that is not there.
func (f *facts) mayHideCancellation(buyer int) bool {
	return f.Merge != nil && f.Merge.Cancels && f.lacks(buyer)
}

// fromEarlierMerge reports whether the orders that no request explains may be those of an earlier merge's late buyers.
func (f *facts) fromEarlierMerge(o *order, unexplained int) bool {
	switch {
	case f.Merge == nil:
		return false
	case f.Roster.Anonymous:
		return unexplained <= f.Roster.Count-f.Merge.Split.Crowd
	}
	return o.buyer >= f.Merge.Split.Crowd && !slices.ContainsFunc(f.late, func(r history.Request) bool {
		return r.Buyer == o.buyer
	})
}

// skewAt is the most by which the clock that timed a moment can differ from a shard's.
func (f *facts) skewAt(at time.Duration) time.Duration {
	switch {
	case f.Merge == nil:
		return 0
	case at > f.Merge.Ended:
		return f.Merge.AuditSkew
	}
	return f.Merge.Skew
}

// skewBetween is the doubt in the time from a request until a later moment.
func (f *facts) skewBetween(sent, at time.Duration) time.Duration {
	if f.Merge != nil && sent > f.Merge.Ended {
		return 0 // the merge timed both
	}
	return f.skewAt(at)
}

// onAnyClock brings the end of a promise forward, so that no shard's clock can show the unit's next sale before it.
func (f *facts) onAnyClock(until func(*promise) time.Duration) func(*promise) time.Duration {
	return func(p *promise) time.Duration {
		end := until(p)
		if end == never {
			return never
		}
		return end - f.skewBetween(p.sent, end)
	}
}

// unlessSetupRaced withdraws a violation that a reset in mid-sale would explain.
func (f *facts) unlessSetupRaced(result Result) Result {
	if result.Status == Violated && f.Merge != nil && f.Merge.SetupRaced {
		return unknown("%s, but the shards' clocks differ so much that setup may have reset the sale during the load",
			result.Note)
	}
	return result
}
