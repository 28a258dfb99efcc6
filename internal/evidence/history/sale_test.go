package history

import (
	"slices"
	"testing"
)

func TestFreeSeatsStartWithThoseThatWereGivenBack(t *testing.T) {
	orders := &Orders{Rows: []Order{{Seat: "B", State: Cancelled}, {Seat: "B", State: Paid}, {Seat: "D", State: Cancelled}}}
	if got := (Sale{Seats: []string{"A", "B", "C", "D"}}).FreeSeats(orders); !slices.Equal(got, []int{3, 0, 2}) {
		t.Errorf("got %v", got)
	}
}
