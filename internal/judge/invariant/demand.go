package invariant

import (
	"cmp"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// demand is what the buyers of the load asked for, and how they were turned away.
type demand struct {
	buyers       []buyerDemand // by position in the roster
	units        int64         // asked for by requests that reached the sale, within each buyer's limit
	mostQuantity int
	soldOut      int64
	duplicates   int64
	firstClosed  *history.Request // of a person, while the sale was surely open

	stockLastsUntil time.Duration
}

type buyerDemand struct {
	asked    int32 // requests that reached the sale
	clicks   int32 // those of them that the limit for one buyer had to decide
	accepted bool  // told won, queued or duplicate
	refused  bool  // a person who was told something else while the sale was open
	person   bool  // who asked while the sale was open
}

func (f *facts) addDemand(r *history.Request) {
	d := &f.demand
	if r.Buyer >= len(d.buyers) {
		d.buyers = append(d.buyers, make([]buyerDemand, r.Buyer+1-len(d.buyers))...)
	}
	buyer, open := &d.buyers[r.Buyer], !r.Bot && f.surelyOpen(r.Sent, r.Answered)
	d.mostQuantity, buyer.person = max(d.mostQuantity, r.Quantity), buyer.person || open
	switch r.Final {
	case history.Won, history.Queued:
		buyer.accepted, buyer.clicks = true, buyer.clicks+1
	case history.Duplicate:
		buyer.accepted, d.duplicates = true, d.duplicates+1
	case history.SoldOut:
		d.soldOut++
	case history.Rejected:
		buyer.refused, buyer.clicks = buyer.refused || open, buyer.clicks+1
	case history.Closed:
		buyer.refused = buyer.refused || open
		if open && (d.firstClosed == nil || r.Answered < d.firstClosed.Answered) {
			d.firstClosed = new(*r)
		}
	case history.Throttled:
		buyer.refused = buyer.refused || open
	}
	if r.Final != history.NotSent && r.Final != history.Throttled && !r.EndedAtLink {
		if buyer.asked++; int(buyer.asked) <= f.Run.Sale.PerUser {
			d.units += int64(r.Quantity)
		}
	}
}

// refusedPeople counts the people who asked while the sale was open, and those of them who were only ever refused.
func (d *demand) refusedPeople() (refused, people int) {
	for _, buyer := range d.buyers {
		if buyer.person {
			people++
		}
		if buyer.refused && !buyer.accepted {
			refused++
		}
	}
	return refused, people
}

// stockLastsUntil is the first moment at which too few units may have been left for some buy, or never.
func (f *facts) stockLastsUntil() time.Duration {
	fewest := int64(max(f.demand.mostQuantity, 1))
	if f.lacksAny() {
		return 0
	}
	least, read := f.leastLeft()
	if read && least >= fewest && f.audit.Orders == nil && !f.anyCancelAsked && f.expiry(0) == never {
		return never
	}
	type taking struct {
		at    time.Duration
		units int
	}
	var takings []taking
	for _, p := range f.promises {
		if !p.repeat || !f.audit.Orders.Readable() {
			takings = append(takings, taking{p.sent, p.quantity})
		}
	}
	for _, o := range f.orders {
		if o.attempt != nil {
			takings = append(takings, taking{o.attempt.sent, o.Quantity})
		} else if o.promise == nil || o.promise.repeat {
			takings = append(takings, taking{0, o.Quantity})
		}
	}
	if !f.audit.Orders.Readable() || !f.audit.Settled {
		for key, a := range f.attempts {
			takings = append(takings, taking{a.sent, key.quantity * a.unused})
		}
	}
	slices.SortFunc(takings, func(s, t taking) int { return cmp.Compare(s.at, t.at) })
	left := int64(f.Run.Sale.Stock)
	for _, t := range takings {
		if left -= int64(t.units); left < fewest {
			return t.at - f.skewAt(t.at)
		}
	}
	return never
}

// leastLeft is the lowest of the audit's stock readings.
func (f *facts) leastLeft() (left int64, read bool) {
	for _, reading := range f.audit.Stock {
		if reading.Error == "" && (!read || reading.Value < left) {
			left, read = reading.Value, true
		}
	}
	return left, read
}
