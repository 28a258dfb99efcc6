package history

import (
	"slices"
	"testing"
)

func TestFreeSeatsStartWithThoseThatWereGivenBack(t *testing.T) {
	orders := &Orders{Rows: []Order{{Seat: "B", State: Cancelled}, {Seat: "B", State: Paid}, {Seat: "D", State: Cancelled}}}
	sale := Sale{Offer: &Offer{Seats: []string{"A", "B", "C", "D"}}}
	if got := sale.FreeSeats(orders); !slices.Equal(got, []int{3, 0, 2}) {
		t.Errorf("got %v", got)
	}
}
