package load

import (
	"slices"
	"testing"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

func TestLateBuyersFirstAskForTheFreeSeatsThatTheLoadAskedFor(t *testing.T) {
	scenario := scenarios.Default()
	scenario.Sale.Seats = new(make(scenarios.Seats, 1000))
	s := newSchedule(scenario, 3, history.Whole)
	sold, first, second := s.choice(0, 0), s.choice(1, 1), s.choice(2, 2)
	var free []int
	for seat := range 1000 {
		if seat != sold {
			free = append(free, seat)
		}
	}
	got := s.askedFirst(free, 3)
	first, second = min(first, second), max(first, second)
	if got[0] != first || got[1] != second || !slices.Equal(slices.Sorted(slices.Values(got)), free) {
		t.Errorf("want the %d free seats, from %d and %d on; got %d, from %v on", len(free), first, second, len(got), got[:2])
	}
}
