package load

import (
	"testing"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

func hotSale() scenarios.Scenario {
	scenario := scenarios.Default()
	scenario.Sale.Items, scenario.Sale.Stock = &scenarios.Stocks{"a": 500, "b": 100, "c": 5, "d": 500}, 1105
	scenario.Crowd.Wants = map[string]scenarios.Percent{"b": 80, "c": 0}
	return scenario
}

func TestDemandFollowsTheSharesAndABuyerKeepsTheirItem(t *testing.T) {
	const buyers = 10_000
	s, counts := newSchedule(hotSale(), buyers, history.Whole), map[string]int{}
	for buyer := range buyers {
		item := s.choice(buyer, int64(buyer))
		if counts[s.choices[item]]++; s.choice(buyer, int64(buyer+buyers)) != item {
			t.Fatalf("buyer %d wants two items", buyer)
		}
	}
	if counts["b"] < 7800 || counts["b"] > 8200 || counts["c"] != 0 || counts["a"] < 900 || counts["d"] < 900 {
		t.Errorf("got %v", counts)
	}
}

func TestAStageEndsWithTheLastUnitsOfTheFirstItemToRunOut(t *testing.T) {
	seats := scenarios.Default()
	seats.Sale.Seats, seats.Sale.Stock = &scenarios.Seats{"1", "2", "3", "4", "5", "6", "7", "8"}, 8
	for name, c := range map[string]struct {
		scenario scenarios.Scenario
		left     func(asked map[string]int) int
	}{
		"items": {hotSale(), func(asked map[string]int) int { return 100 - asked["b"] }},
		"seats": {seats, func(asked map[string]int) int { return 8 - len(asked) }},
	} {
		c.scenario.Load = []scenarios.Stage{{QPS: 1000, UntilLeft: new(3)}}
		FitToStock(&c.scenario, input.NewSource("sale.yaml"))
		s, asked := newSchedule(c.scenario, c.scenario.Crowd.Users, history.Whole), map[string]int{}
		for j := range s.jobs() {
			asked[s.choices[s.choice(j.buyer, j.seq)]]++
		}
		if left := c.left(asked); left != 3 {
			t.Errorf("%s: %d are left after %v", name, left, asked)
		}
	}
}
