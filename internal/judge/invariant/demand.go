package invariant

import (
	"seckillctl/internal/evidence/history"
)

// demand is what the buyers of the load asked for, and how they were turned away.
type demand struct {
	buyers []buyerDemand // for the whole sale, by position in the roster
	tally
}

// tally is the demand for one item.
type tally struct {
	units        int64 // asked for by requests that reached the sale, within each buyer's limit
	mostQuantity int
	soldOut      int64
	firstClosed  *history.Request // of a person, while the sale was surely open
}

type buyerDemand struct {
	asked     int32  // requests that reached the sale
	clicks    int32  // those of them that the limit for one buyer had to decide
	wins      int32  // or buys that may have been
	choice    uint16 // their item, or the seat that they were last refused
	accepted  bool   // told won or queued
	unknown   bool   // a buy may have made an order unseen
	duplicate bool
	limited   bool // told duplicate because of the limit for one buyer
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
	sale, buyer, t := &f.Run.Sale, &d.buyers[r.Buyer], &f.tallies[f.itemIndex(r.Choice)]
	if sale.Seats() == nil || r.Final == history.SoldOut {
		buyer.choice = uint16(r.Choice)
	}
	var click int32
	if !r.Repeat {
		click = 1
	}
	// A buyer who wants more than one may have is rightly refused, in any words.
	open := !r.Bot && f.surelyOpen(r.Sent, r.Answered) && f.allows(1, r.Quantity)
	t.mostQuantity, buyer.person = max(t.mostQuantity, r.Quantity), buyer.person || open
	if r.Final.MayHaveEffect() {
		buyer.wins += click
	}
	switch r.Final {
	case history.Won, history.Queued:
		buyer.accepted, buyer.clicks = true, buyer.clicks+click
	case history.Duplicate:
		buyer.duplicate = true
		buyer.limited = buyer.limited || !r.Paired // or it may only say that the other of the two came first
	case history.SoldOut:
		buyer.soldOut, t.soldOut = true, t.soldOut+1
	case history.Unknown:
		buyer.unknown = true
	case history.Rejected:
		buyer.refused, buyer.clicks = buyer.refused || open, buyer.clicks+click
	case history.Closed:
		buyer.refused = buyer.refused || open
		if open && (t.firstClosed == nil || r.Answered < t.firstClosed.Answered) {
			t.firstClosed = new(*r)
		}
	case history.Throttled:
		buyer.refused = buyer.refused || open
	}
	if r.Final != history.NotSent && r.Final != history.Throttled && !r.EndedAtLink && !r.Repeat {
		if buyer.asked++; !sale.AtPayment && f.allows(int(buyer.asked), r.Quantity) {
			t.units += int64(r.Quantity)
		}
	}
}

// allows reports whether one buyer may hold so many orders of this quantity.
func (f *facts) allows(orders, quantity int) bool {
	sale := &f.Run.Sale
	return orders <= sale.PerUser && (sale.UnitsPerUser == 0 || orders*quantity <= sale.UnitsPerUser)
}

// excuseTakenSeats forgets a "sold out" for a seat that another buy may have held.
func (f *facts) excuseTakenSeats() {
	for i := 0; f.Run.Sale.Seats() != nil && i < len(f.demand.buyers); i++ {
		buyer := &f.demand.buyers[i]
		buyer.soldOut = buyer.soldOut && !f.choices.inLoad[buyer.choice]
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
