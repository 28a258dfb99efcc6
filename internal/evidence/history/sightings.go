package history

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// Sightings is the time by which each of some orders was known to be cancelled.
type Sightings map[Order]time.Duration

// Note adds the cancelled orders of a reading that had ended by then, unless they were seen before.
func (s *Sightings) Note(orders *Orders, by time.Duration) {
	if !orders.Readable() {
		return
	}
	if *s == nil {
		*s = Sightings{}
	}
	for _, order := range orders.Rows {
		if _, before := s.Of(order); order.State == Cancelled && !before {
			(*s)[asCancelled(order)] = by
		}
	}
}

// Of is when the order was first seen cancelled, whatever its state is now.
func (s Sightings) Of(order Order) (by time.Duration, seen bool) {
	by, seen = s[asCancelled(order)]
	return by, seen
}

// asCancelled leaves out the columns that change during the life of an order.
func asCancelled(order Order) Order {
	order.State, order.Seat, order.Charges = Cancelled, "", 0
	return order
}

type sighting struct {
	Order
	By time.Duration `json:"by"`
}

// MarshalJSON writes a list, since JSON has no such keys.
func (s Sightings) MarshalJSON() ([]byte, error) {
	list := make([]sighting, 0, len(s))
	for order, by := range s {
		list = append(list, sighting{order, by})
	}
	slices.SortFunc(list, func(a, b sighting) int { return cmp.Or(cmp.Compare(a.By, b.By), cmp.Compare(a.ID, b.ID)) })
	return json.Marshal(list)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Sightings) UnmarshalJSON(text []byte) error {
	var list []sighting
	err := json.Unmarshal(text, &list)
	*s = Sightings{}
	for _, seen := range list {
		(*s)[seen.Order] = seen.By
	}
	return err
}
