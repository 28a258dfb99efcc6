package invariant

import (
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// Units is what the replies up to some moment say about the stock. Each figure counts from the start of the load.
type Units struct {
	Asked    int64 // by the buys that were sent, and that won then or later
	Won      int64 // of those, the ones whose buyers had been told
	Released int64 // of those asked, the most that cancellations and expiries can have given back
	Unsure   int64 // asked by buys that got no clear answer, and that may have reserved units for a while
}

// unitsAtReadings gives the Units at the time of each sample, and of the audit. It is nil if requests may be missing.
func (f *facts) unitsAtReadings() map[time.Duration]Units {
	if f.lacksAny() || f.Shard != nil || f.Merge != nil && f.Merge.SetupRaced {
		return nil
	}
	times := []time.Duration{f.audit.At}
	for _, sample := range f.samples {
		times = append(times, sample.At)
	}
	slices.Sort(times)
	added := make([]Units, len(times)+1) // the last takes what came after every reading
	by := func(at time.Duration) *Units {
		position, _ := slices.BinarySearch(times, at)
		return &added[position]
	}
	win := func(units int, sent, told, until time.Duration) {
		by(sent - f.skewAt(sent)).Asked += int64(units)
		by(told + f.skewAt(told)).Won += int64(units)
		by(until - f.skewAt(until)).Released += int64(units)
	}
	unsure := func(units int, sent time.Duration) { by(sent - f.skewAt(sent)).Unsure += int64(units) }
	for _, p := range f.promises {
		win(p.quantity, p.sent, p.told, f.firstRelease(p))
	}
	for i := range f.orders {
		switch o := &f.orders[i]; {
		case o.attempt == nil:
		case o.attempt.answered == never || o.State == history.Cancelled || f.mayBeReleased(o):
			unsure(o.Quantity, o.attempt.sent)
		default: // a service that only ever says "queued" has winners too
			win(o.Quantity, o.attempt.sent, o.attempt.answered, f.expiry(o.attempt.sent))
		}
	}
	for key, a := range f.attempts {
		unsure(key.quantity*a.unused, a.sent)
	}
	all := make(map[time.Duration]Units, len(times))
	var sum Units
	for i, at := range times {
		more := added[i]
		sum = Units{sum.Asked + more.Asked, sum.Won + more.Won, sum.Released + more.Released, sum.Unsure + more.Unsure}
		all[at] = sum
	}
	return all
}

// firstRelease is the first moment at which the units of a win may be back in stock. It does not go by the order's last
// state, since a service may take an order up again for a late payment or for a new buy.
func (f *facts) firstRelease(p *promise) time.Duration {
	at := min(f.surelyUntil(p), f.perhapsReleasable(p))
	if expired := f.expiry(p.sent); p.paid && p.paidAt >= expired {
		at = min(at, expired)
	}
	return at
}
