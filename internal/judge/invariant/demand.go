package invariant

import (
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
}

type buyerDemand struct {
	asked     int32 // requests that reached the sale
	clicks    int32 // those of them that the limit for one buyer had to decide
	accepted  bool  // told won or queued
	unknown   bool  // a buy may have made an order unseen
	duplicate bool
	soldOut   bool
	refused   bool // a person who was told something else while the sale was open
	person    bool // who asked while the sale was open
}

func (f *facts) addDemand(r *history.Request) {
	d := &f.demand
	if r.Buyer >= len(d.buyers) {
		// The roster may be far longer than the list of those who came, so the list doubles as needed.
		length := max(r.Buyer+1, min(2*r.Buyer, f.Roster.Count))
		d.buyers = append(d.buyers, make([]buyerDemand, length-len(d.buyers))...)
	}
	buyer, open := &d.buyers[r.Buyer], !r.Bot && f.surelyOpen(r.Sent, r.Answered)
	d.mostQuantity, buyer.person = max(d.mostQuantity, r.Quantity), buyer.person || open
	switch r.Final {
	case history.Won, history.Queued:
		buyer.accepted, buyer.clicks = true, buyer.clicks+1
	case history.Duplicate:
		buyer.duplicate, d.duplicates = true, d.duplicates+1
	case history.SoldOut:
		buyer.soldOut, d.soldOut = true, d.soldOut+1
	case history.Unknown:
		buyer.unknown = true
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

// mayHaveOrder is what makes "duplicate" a true answer to this buyer.
func (b buyerDemand) mayHaveOrder() bool { return b.accepted || b.unknown }

func (b buyerDemand) falseDuplicate() bool { return b.duplicate && !b.mayHaveOrder() }

// wasRefused is about the answers that a guard may give, and a broken service too.
func (b buyerDemand) wasRefused() bool {
	return b.refused && !b.accepted && !b.duplicate || b.falseDuplicate()
}

// wasMisinformed holds only if units were left all the time.
func (b buyerDemand) wasMisinformed() bool { return b.soldOut && !b.accepted || b.falseDuplicate() }

// countPeople counts the people who asked while the sale was open, and those of them who fit.
func (d *demand) countPeople(fits func(buyerDemand) bool) (fitting, people int) {
	for _, buyer := range d.buyers {
		if buyer.person {
			people++
		}
		if buyer.person && fits(buyer) {
			fitting++
		}
	}
	return fitting, people
}
