package bundled

import (
	"testing"

	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

func TestFaultsHitTheShardOfTheMostWantedItem(t *testing.T) {
	scenario := scenarios.Default()
	if got := stockKey(scenario); got != "seckill:{1}:stock" {
		t.Errorf("one item: got %s", got)
	}
	scenario.Sale.Items = &scenarios.Stocks{"10": 5, "9": 5, "3": 5}
	for want, wants := range map[string]map[string]scenarios.Percent{
		"seckill:{9}:stock": {"9": 50},
		"seckill:{3}:stock": {"9": 10, "10": 10}, // it gets the rest
	} {
		if scenario.Crowd.Wants = wants; stockKey(scenario) != want {
			t.Errorf("%v: got %s, want %s", wants, stockKey(scenario), want)
		}
	}
}

func TestTheReferenceServerCanRunEveryBuiltInScenario(t *testing.T) {
	for _, name := range scenarios.Names() {
		scenario, _, err := scenarios.Load(name)
		source := input.NewSource(name)
		if Validate(scenario, source); err != nil || source.Err() != nil {
			t.Error(err, source.Err())
		}
	}
}
