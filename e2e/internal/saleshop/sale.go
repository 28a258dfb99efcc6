package saleshop

import (
	"net/http"
	"slices"
	"time"
)

const (
	flawedSeat = "7"

	unpaid    = "unpaid"
	paid      = "paid"
	cancelled = "cancelled"
)

var (
	soldOut   = answer{status: http.StatusGone}
	overLimit = answer{status: http.StatusConflict}
	rejected  = answer{status: http.StatusForbidden}
)

type sale struct {
	Stock   map[string]int  // by item, which is "" if there is only one
	Free    map[string]bool // by seat
	Links   map[string]bool // that are not used yet
	Orders  []order
	Flagged bool // as sold out
	Misread bool // an item, which happens once
}

type order struct {
	ID       int    `json:"order_id"` // its position, from 1
	User     string `json:"user_id"`
	Item     string `json:"item,omitempty"`
	Seat     string `json:"seat,omitempty"`
	Quantity int    `json:"quantity"`
	State    string `json:"state"`
	Charges  int    `json:"charges"`

	Key    string    `json:"key"`
	Placed time.Time `json:"placed"`
}

// live counts the live orders that match, and their units.
func (state *sale) live(matches func(order) bool) (orders, units int) {
	for _, o := range state.Orders {
		if o.State != cancelled && matches(o) {
			orders, units = orders+1, units+o.Quantity
		}
	}
	return orders, units
}

func (s *shop) buy(state *sale, r *http.Request) answer {
	o := order{
		User: r.FormValue("user"), Item: r.FormValue("item"), Seat: r.FormValue("seat"), Key: r.FormValue("key"),
		Quantity: max(1, number(r.FormValue("quantity"))), State: unpaid, Placed: time.Now(),
	}
	s.misread(state, &o)
	earlier := slices.IndexFunc(state.Orders, func(other order) bool { return other.Key == o.Key })
	switch {
	case s.Links && !state.Links[o.Key]:
		return rejected
	case earlier >= 0 && s.Flaw != ForgetsKeys:
		return answer{status: http.StatusCreated, order: earlier + 1}
	case s.exceedsLimit(state, o):
		return overLimit
	case !s.available(state, o):
		state.Flagged = s.Flaw == OneSoldOutFlag
		return soldOut
	}
	return answer{status: http.StatusCreated, change: func(state *sale) int {
		if s.Flaw != ForgetsKeys {
			delete(state.Links, o.Key)
		}
		if !s.AtPayment {
			state.take(o)
		}
		if s.Flaw == StoresKeyLater {
			o.Key = ""
		}
		s.placed.Add(1)
		o.ID = len(state.Orders) + 1
		state.Orders = append(state.Orders, o)
		return o.ID
	}}
}

func (s *shop) misread(state *sale, o *order) {
	if s.Flaw == StoresWrongItem && o.Item == "hot" && !state.Misread {
		o.Item, state.Misread = "cold", true
	}
	if other, swapped := map[string]string{"7": "8", "8": "7"}[o.Seat]; swapped && s.Flaw == StoresWrongSeat {
		o.Seat = other
	}
}

func (s *shop) exceedsLimit(state *sale, o order) bool {
	orders, units := state.live(func(other order) bool { return other.User == o.User })
	if s.Flaw == IgnoresNewUnits {
		o.Quantity = 1
	}
	return s.PerUser > 0 && orders >= s.PerUser || s.UnitsPerUser > 0 && units+o.Quantity > s.UnitsPerUser
}

func (s *shop) available(state *sale, o order) bool {
	left := state.Stock[o.Item]
	switch s.Flaw {
	case ChecksTotalStock:
		left = state.Stock["hot"] + state.Stock["cold"]
	case SellsSeatTwice: // keeps units for the seat's two buyers, however late they come
		holders, _ := state.live(func(other order) bool { return other.Seat == flawedSeat })
		if o.Seat == flawedSeat {
			return holders < 2
		}
		left -= 2 - holders
	}
	return !state.Flagged && left >= o.Quantity && (o.Seat == "" || state.Free[o.Seat])
}

func (state *sale) take(o order) {
	state.Stock[o.Item] -= o.Quantity
	delete(state.Free, o.Seat)
}

func (state *sale) requested(r *http.Request) (o order, found bool) {
	if id := number(r.FormValue("order")); id > 0 && id <= len(state.Orders) {
		return state.Orders[id-1], true
	}
	// A buyer who was told no id names the key of the buy.
	i := slices.IndexFunc(state.Orders, func(o order) bool { return o.Key == r.FormValue("order") })
	if i < 0 {
		return order{}, false
	}
	return state.Orders[i], true
}

func (s *shop) pay(state *sale, r *http.Request) answer {
	o, found := state.requested(r)
	first := o.State == unpaid
	deducts := s.AtPayment && (first || s.Flaw == DeductsTwice)
	switch {
	case !found || o.State == cancelled && s.Flaw != PaysCancelledOrders:
		return rejected
	case deducts && s.Flaw != PaysWithoutStock && !s.available(state, o), s.Flaw == RefusesPayments && o.ID <= 20:
		return soldOut
	}
	return answer{status: http.StatusOK, change: func(state *sale) int {
		if deducts {
			state.take(o)
		}
		stored := &state.Orders[o.ID-1]
		if stored.State != cancelled || s.Flaw == PaysCancelledOrders { // a cancellation that races with it always wins
			stored.State = paid
		}
		if first || s.Flaw == ChargesTwice {
			stored.Charges++
		}
		return o.ID
	}}
}

func (s *shop) cancel(state *sale, r *http.Request) answer {
	o, found := state.requested(r)
	if !found || o.State == cancelled || o.State == paid && s.Flaw != CancelsPaidOrders {
		return rejected
	}
	return answer{status: http.StatusOK, change: func(state *sale) int {
		s.release(state, o)
		return o.ID
	}}
}

func (s *shop) release(state *sale, o order) {
	state.Orders[o.ID-1].State = cancelled
	if s.AtPayment {
		return
	}
	if s.Flaw == ReturnsToWrongItem {
		o.Item = "cold"
	}
	state.Stock[o.Item] += o.Quantity
	if o.Seat != "" && s.Flaw != KeepsCancelledSeat {
		state.Free[o.Seat] = true
	}
}

func (s *shop) expire(state *sale) {
	for _, o := range state.Orders {
		if s.PayWithin > 0 && o.State == unpaid && time.Since(o.Placed) > s.PayWithin {
			s.release(state, o)
		}
	}
}
