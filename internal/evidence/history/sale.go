package history

import (
	"slices"
	"time"

	"seckillctl/scenarios"
)

// Sale is the rules against which the stock and the orders are checked.
type Sale struct {
	Stock int    `json:"stock"`           // of all the items together
	Offer *Offer `json:"offer,omitempty"` // nil if buyers choose nothing; a pointer, so that sales can be compared

	PerUser      int           `json:"per_user"`
	UnitsPerUser int           `json:"units_per_user,omitempty"` // 0: only PerUser applies
	PayWithin    time.Duration `json:"pay_within,omitempty"`     // 0: orders never expire
	// AtPayment says that an order takes its stock only when it is paid.
	AtPayment bool `json:"at_payment,omitempty"`
	// PaidElsewhere says that an order can be paid without a request of ours.
	PaidElsewhere bool `json:"paid_elsewhere,omitempty"`
}

// Offer is what buyers choose from: items or seats.
type Offer struct {
	Items []Item   `json:"items,omitempty"`
	Seats []string `json:"seats,omitempty"`
}

// Items is nil for a sale of one item.
func (s Sale) Items() []Item {
	if s.Offer == nil {
		return nil
	}
	return s.Offer.Items
}

// Seats is nil unless buyers choose one.
func (s Sale) Seats() []string {
	if s.Offer == nil {
		return nil
	}
	return s.Offer.Seats
}

// Item is one thing on sale. In a sale of one item, its ID is empty.
type Item struct {
	ID    string `json:"id"`
	Stock int    `json:"stock"`
}

// SaleOf gives the rules of a scenario's sale.
func SaleOf(s scenarios.Sale) Sale {
	sale := Sale{
		Stock: s.Stock, PerUser: s.PerUser, UnitsPerUser: s.UnitsPerUser,
		PayWithin: s.PayWithin.Std(), AtPayment: s.TakesStock == scenarios.AtPayment, PaidElsewhere: s.PaidElsewhere,
	}
	if s.Items != nil || s.Seats != nil {
		sale.Offer = &Offer{Seats: s.SeatIDs()}
	}
	for _, id := range s.ItemIDs() {
		sale.Offer.Items = append(sale.Offer.Items, Item{id, (*s.Items)[id]})
	}
	return sale
}

// AllItems lists the items, also of a sale that has only one.
func (s Sale) AllItems() []Item {
	if s.Items() == nil {
		return []Item{{Stock: s.Stock}}
	}
	return s.Items()
}

// StockOf is the initial stock of an item.
func (s Sale) StockOf(id string) int64 {
	if at := slices.IndexFunc(s.Items(), func(item Item) bool { return item.ID == id }); at >= 0 {
		return int64(s.Items()[at].Stock)
	}
	return int64(s.Stock)
}

// Choices lists the ids of the items or seats, in the order of Request.Choice. It is nil if buyers choose nothing.
func (s Sale) Choices() []string {
	ids := slices.Clip(s.Seats())
	for _, item := range s.Items() {
		ids = append(ids, item.ID)
	}
	return ids
}

// HoldsStock reports whether an order in this state has its units.
func (s Sale) HoldsStock(state State) bool {
	return state == Paid || state != Cancelled && !s.AtPayment
}

// Sold counts the units that the orders hold, by item.
func (s Sale) Sold(orders *Orders) map[string]int64 {
	sold := map[string]int64{}
	for _, order := range orders.Rows {
		if s.HoldsStock(order.State) {
			sold[order.Item] += int64(order.Quantity)
		}
	}
	return sold
}

// AddsUp returns a test of whether a stock reading is what the orders leave.
func (s Sale) AddsUp(orders *Orders) func(Reading) bool {
	sold := s.Sold(orders)
	return func(left Reading) bool { return left.Error == "" && left.Value+sold[left.Item] == s.StockOf(left.Item) }
}

// Left is the units that no order holds, by item. It is negative for an item that is oversold.
func (s Sale) Left(orders *Orders) map[string]int64 {
	left := s.Sold(orders)
	for _, item := range s.AllItems() {
		left[item.ID] = int64(item.Stock) - left[item.ID]
	}
	return left
}

// FreeSeats lists the positions of the seats that no order holds. Those that an order has given back come first,
// since late buyers may not get to all.
func (s Sale) FreeSeats(orders *Orders) (free []int) {
	if s.Seats() == nil {
		return nil
	}
	held := map[string]bool{}
	for _, order := range orders.Rows {
		held[order.Seat] = held[order.Seat] || s.HoldsStock(order.State)
	}
	var neverOrdered []int
	for position, seat := range s.Seats() {
		if isHeld, ordered := held[seat]; !ordered {
			neverOrdered = append(neverOrdered, position)
		} else if !isHeld {
			free = append(free, position)
		}
	}
	return append(free, neverOrdered...)
}
