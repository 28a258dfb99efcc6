package scenarios

import (
	"maps"
	"slices"

	"seckillctl/internal/platform/input"
)

// rounding allows for shares that add up to 100 on paper, but not as floats.
const rounding = 1e-9

// Demand is the share of the buyers who want each of the sale's ItemIDs. The items that crowd.wants does not name
// share the rest evenly.
func (s Scenario) Demand() []Percent {
	ids, rest := s.Sale.ItemIDs(), Percent(100)
	for _, share := range s.Crowd.Wants {
		rest -= share
	}
	shares := make([]Percent, len(ids))
	for i, id := range ids {
		share, named := s.Crowd.Wants[id]
		if shares[i] = share; !named {
			shares[i] = max(rest, 0) / Percent(len(ids)-len(s.Crowd.Wants))
		}
	}
	return shares
}

func (s Scenario) validateWants(source *input.Source) {
	if s.Crowd.Wants == nil {
		return
	}
	ids := s.Sale.ItemIDs()
	if ids == nil {
		source.Problemf("crowd.wants", "the sale has one item; list several in sale.items, or remove wants")
		return
	}
	var total Percent
	unknown := false
	for _, id := range slices.Sorted(maps.Keys(s.Crowd.Wants)) {
		if total += s.Crowd.Wants[id]; !slices.Contains(ids, id) {
			unknown = true
			source.Problemf("crowd.wants."+id, "%s", input.Unknown("item", id, ids))
		}
	}
	if total > 100+rounding {
		source.Problemf("crowd.wants", "the shares add up to more than 100%%; lower one")
	} else if !unknown && len(s.Crowd.Wants) == len(ids) && total < 100-rounding {
		source.Problemf("crowd.wants", "the shares of all the items add up to less than 100%%; "+
			"raise one, or leave out an item so that it gets the rest")
	}
}
