package bundled

import (
	"slices"

	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
	"seckillctl/server"
)

func validateItems(scenario scenarios.Scenario, source *input.Source) {
	ids := scenario.Sale.ItemIDs()
	if ids != nil && scenario.Server.Guards.Registration > 0 && scenario.Sale.Opens > 0 {
		source.Problemf("server.guards.registration", "%v", server.ErrRegistrationForItems)
	}
	if len(ids) > server.MaxItems {
		source.Problemf("sale.items", "the reference server sells at most %d items; list fewer than these %d",
			server.MaxItems, len(ids))
		return
	}
	for _, id := range ids {
		if _, err := server.ParseItemID(id); err != nil {
			source.Problemf("sale.items."+id, "%v", err)
		}
	}
}

// stockKey decides which shard of a Cluster the faults hit. Of several items, it is that of the most wanted.
func stockKey(scenario scenarios.Scenario) string {
	strategy, demand := Strategy(scenario), scenario.Demand()
	if len(demand) == 0 {
		return strategy.StockKey
	}
	hottest := scenario.Sale.ItemIDs()[slices.Index(demand, slices.Max(demand))]
	id, _ := server.ParseItemID(hottest) // validated with the scenario
	return strategy.StockKeyOf(id)
}
