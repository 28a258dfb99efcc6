// Package sale holds the types that all parts of the server share, and the interfaces that a strategy implements.
package sale

import (
	"fmt"
	"time"
)

// The limits of a sale.
const (
	MaxID    = 1<<53 - 1 // also of an item; the largest integer that JSON readers and Lua represent exactly
	MaxStock = 1_000_000_000
)

// Sale is one item on offer, on terms that never change. A zero time means no opening, closing or deadline.
type Sale struct {
	ID            int64
	Segment       int // from 1, if this is a part of a sale that is split
	Item          int64
	Price         int64 // of one unit, in the currency's smallest unit, such as cents
	Stock         int64
	Opens, Closes time.Time
	PayWithin     time.Duration // from when an order is stored
}

// IsOpen reports whether now is between the sale's opening and its closing.
func (s Sale) IsOpen(now time.Time) bool {
	return !now.Before(s.Opens) && (s.Closes.IsZero() || now.Before(s.Closes))
}

// Key names a Redis key of the sale. The hash tag keeps them all on one Cluster node, so one script can use them.
func (s Sale) Key(name string) string {
	if s.Segment > 0 {
		return fmt.Sprintf("seckill:{%d:%d}:%s", s.ID, s.Segment, name)
	}
	return fmt.Sprintf("seckill:{%d}:%s", s.ID, name)
}

// UnixMilli is how the stores keep a time of a sale: 0 for none.
func UnixMilli(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// Order is one buyer's purchase.
type Order struct {
	ID       string `json:"id"`
	Buyer    string `json:"buyer"`
	Quantity int64  `json:"quantity"`
	Coupon   string `json:"coupon,omitempty"`
	Trace    string `json:"trace,omitempty"` // a W3C traceparent, if the purchase is traced
}

// State is the state of a stored order. Only an unpaid order ever changes.
type State string

// The states.
const (
	Unpaid    State = "unpaid"
	Paid      State = "paid"
	Cancelled State = "cancelled"
	Expired   State = "expired"
)

// Message is what travels on the queue: orders won in one epoch of a sale. A rebuild starts a new epoch.
type Message struct {
	Sale   int64   `json:"sale"`
	Epoch  int64   `json:"epoch"`
	Orders []Order `json:"orders"`
}

// Visit is one read of an item, kept for statistics. It has a lower priority than an order.
type Visit struct {
	ID   string `json:"id"`
	Item int64  `json:"item"`
	At   int64  `json:"at"` // Unix milliseconds
}

// Outcome is a definite answer to a buyer.
type Outcome uint8

// The outcomes. All but Won and Queued promise that the request made no order.
const (
	Won Outcome = iota + 1
	Queued
	SoldOut
	Duplicate
	Closed
	Rejected
	Unavailable
	TooBusy
	OutcomeCount
)

func (o Outcome) String() string {
	return [OutcomeCount]string{
		"unknown", "won", "queued", "sold_out", "duplicate", "closed", "rejected", "throttled", "throttled",
	}[o]
}

// Status is a buyer's current order. OrderID is empty if they have none.
type Status struct {
	OrderID string
	Stored  bool
}
