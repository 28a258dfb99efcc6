package invariant

import (
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// What a history that was merged from shards cannot show: the requests of a shard that is not there, and the order of
// two moments that were timed by different clocks.

// lacksAny reports whether any request may be missing from the history.
func (b *facts) lacksAny() bool { return !b.Complete || b.Merge.LacksAny() }

// lacks reports whether requests of a buyer, who may be nobody, may be missing from the history.
func (b *facts) lacks(buyer int) bool {
	if !b.Complete || b.Merge == nil || buyer == nobody || b.Roster.Anonymous {
		return b.lacksAny()
	}
	owner := b.Merge.Split.Owner(buyer)
	return owner != history.NoShard && b.Merge.Lacks(owner)
}

func (b *facts) whyLacking() string {
	if b.Complete {
		return "a shard's requests are missing, and may explain the orders that no other does"
	}
	return cutShort
}

// mayHideCancellation reports a buyer who may have cancelled on a shard that is not there.
func (b *facts) mayHideCancellation(buyer int) bool {
	return b.Merge != nil && b.Merge.Cancels && b.lacks(buyer)
}

// fromEarlierMerge reports whether the orders that no request explains may be those of an earlier merge's late buyers.
func (b *facts) fromEarlierMerge(o *order, unexplained int) bool {
	switch {
	case b.Merge == nil:
		return false
	case b.Roster.Anonymous:
		return unexplained <= b.Roster.Count-b.Merge.Split.Crowd
	}
	return o.buyer >= b.Merge.Split.Crowd && !slices.ContainsFunc(b.late, func(r history.Request) bool { return r.Buyer == o.buyer })
}

// skewAt is the most by which the clock that timed a moment can differ from a shard's.
func (b *facts) skewAt(at time.Duration) time.Duration {
	switch {
	case b.Merge == nil:
		return 0
	case at > b.Merge.Ended:
		return b.Merge.AuditSkew
	}
	return b.Merge.Skew
}

// skewBetween is the doubt in the time from a request until a later moment.
func (b *facts) skewBetween(sent, at time.Duration) time.Duration {
	if b.Merge != nil && sent > b.Merge.Ended {
		return 0 // the merge timed both
	}
	return b.skewAt(at)
}

// onAnyClock brings the end of a promise forward, so that no shard's clock can show the unit's next sale before it.
func (b *facts) onAnyClock(until func(*promise) time.Duration) func(*promise) time.Duration {
	return func(p *promise) time.Duration {
		end := until(p)
		if end == never {
			return never
		}
		return end - b.skewBetween(p.sent, end)
	}
}

// unlessSetupRaced withdraws a violation that a reset in mid-sale would explain.
func (b *facts) unlessSetupRaced(result Result) Result {
	if result.Status == Violated && b.Merge != nil && b.Merge.SetupRaced {
		return unknown("%s, but the clocks differ by so much that setup may have reset the sale under load", result.Note)
	}
	return result
}
