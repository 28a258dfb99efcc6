package invariant

import (
	"cmp"
	"slices"
	"time"
)

// taking is units that a buy took from the stock, or may have.
type taking struct {
	at     time.Duration
	units  int
	unsure bool // the buy ended queued or unknown, and no order came of it
}

// listTakings returns them in the order of time.
func (f *facts) listTakings() (takings []taking) {
	for _, p := range f.promises {
		if !p.repeat || !f.audit.Orders.Readable() {
			takings = append(takings, taking{at: p.sent, units: p.quantity})
		}
	}
	for _, o := range f.orders {
		if o.attempt != nil {
			takings = append(takings, taking{at: o.attempt.sent, units: o.Quantity})
		} else if o.promise == nil || o.promise.repeat {
			takings = append(takings, taking{units: o.Quantity})
		}
	}
	allOrdersSeen := f.audit.Orders.Readable() && f.audit.Settled
	for key, a := range f.attempts {
		takings = append(takings, taking{at: a.sent, units: key.quantity * a.unused, unsure: allOrdersSeen})
	}
	slices.SortFunc(takings, func(s, t taking) int { return cmp.Compare(s.at, t.at) })
	return takings
}

// stockLastsUntil is the first moment at which too few units may have been left for some buy, or never.
// A buy that led to no order may have reserved its units for a while; held is how many such units to allow for.
func (f *facts) stockLastsUntil(held int) time.Duration {
	fewest := int64(max(f.demand.mostQuantity, 1))
	if f.lacksAny() {
		return 0
	}
	least, read := f.leastLeft()
	if read && least >= fewest && f.audit.Orders == nil && !f.anyCancelAsked && f.expiry(0) == never {
		return never
	}
	left := f.stock
	for _, t := range f.takings {
		if t.unsure {
			t.units = min(t.units, held)
			held -= t.units
		}
		if left -= int64(t.units); left < fewest {
			return t.at - f.skewAt(t.at)
		}
	}
	return never
}

// firstShortage is the first moment at which "sold out" may have been true for some buy: any sale takes a seat away.
func (f *facts) firstShortage(held int) time.Duration {
	until := f.stockLastsUntil(held)
	if f.Run.Sale.Seats() != nil && len(f.takings) > 0 {
		return min(until, f.takings[0].at-f.skewAt(f.takings[0].at))
	}
	return until
}

// fewHeld is how many units a sound service may keep reserved, for a while, for buys that led to no order.
func (f *facts) fewHeld() int { return max(int(f.stock)/10, f.demand.mostQuantity) }

// leastLeft is the lowest of the audit's stock readings.
func (f *facts) leastLeft() (left int64, read bool) {
	for _, reading := range f.audit.Stock {
		if reading.Error == "" && (!read || reading.Value < left) {
			left, read = reading.Value, true
		}
	}
	return left, read
}
