package invariant

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// hasSeats includes a service that assigns the seats itself.
func hasSeats(f *facts) bool {
	return f.Run.Sale.Seats() != nil || f.audit.Orders.Readable() && f.audit.Orders.HasSeat
}

// oneOrderPerSeat: no seat is held by two live orders, or promised to two buyers at the same time.
func oneOrderPerSeat(f *facts) Result {
	var found evidence
	reported := map[string]bool{}
	prove := func(seat string, c Case) {
		if !reported[seat] {
			reported[seat] = true
			found.prove(c)
		}
	}
	holders := map[string]*order{}
	for i := range f.orders {
		switch o, first := &f.orders[i], holders[f.orders[i].Seat]; {
		case o.Seat == "" || o.State == history.Cancelled:
		case first == nil:
			holders[o.Seat] = o
		case f.mayBeReleased(o) || f.mayBeReleased(first):
			found.doubtf("two orders hold seat %s, but one of them may be cancelled; "+addStateColumn, o.Seat)
		default:
			prove(o.Seat, f.orderCase(o, fmt.Sprintf("this order holds seat %s, and so does a live order of user %s",
				o.Seat, first.Buyer)))
		}
	}

	promised := map[string][]*promise{}
	for _, p := range f.promises {
		if seat, _ := f.seatOf(p); seat != "" {
			promised[seat] = append(promised[seat], p)
		}
	}
	surelyUntil := func(p *promise) time.Duration {
		if _, sure := f.seatOf(p); !sure {
			return p.told
		}
		return f.surelyUntil(p)
	}
	one := func(*promise) int64 { return 1 }
	for _, seat := range slices.Sorted(maps.Keys(promised)) {
		overlap(promised[seat], f.onAnyClock(surelyUntil), one, 1, func(p *promise, _ int64) {
			prove(seat, p.asCase(fmt.Sprintf("this buyer won seat %s while an earlier win still held it", seat)))
		})
		overlap(promised[seat], f.onAnyClock(f.maybeUntil), one, 1, func(*promise, int64) {
			found.doubtf("seat %s was promised twice, unless one of the orders had expired or is for another seat; "+
				captureAndAddState, seat)
		})
	}
	return f.orRepliesAlone(found.result("%s went to more than one order", plural(found.count, "seat")))
}

// seatOf is "" if the seat is not known. It is not sure where a buyer asked for several seats, since a win may tell of
// the order that another of their buys made.
func (f *facts) seatOf(p *promise) (seat string, sure bool) {
	asked := f.choices.byBuyer[p.buyer]
	switch o := p.order; {
	case f.Run.Sale.Seats() != nil && len(asked) == 1:
		return f.choices.ids[p.choice], true
	case o != nil && o.Seat != "" && !o.guessed:
		return o.Seat, o.byID
	case f.Run.Sale.Seats() != nil:
		return f.choices.ids[p.choice], false
	}
	return "", false
}
