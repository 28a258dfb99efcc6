package load

import (
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

// FitToStock gives the stage that has until_left its length, so that the stage after it meets the last units whatever
// the stock is: those of the item that runs out first.
// Like all of the schedule it never depends on replies: every buyer is taken to get what they ask for.
// It returns how many users the load needs so that nobody gets a second turn before that next stage ends, or 0.
//
// Call it on a scenario that is valid.
func FitToStock(scenario *scenarios.Scenario, source *input.Source) (users int) {
	at := slices.IndexFunc(scenario.Load, func(stage scenarios.Stage) bool { return stage.UntilLeft != nil })
	if at < 0 {
		return 0
	}
	stage, clicks := scenario.Load[at], int64(scenario.Crowd.Clicks)
	requests, ok := requestsUntilLeft(*scenario, at)
	if requests == 0 && ok && canSpareOneBuyer(*scenario, at) {
		requests = clicks
	}
	length := time.Duration(requests) * time.Second / time.Duration(stage.QPS)
	if !ok || length > scenarios.MaxLength-scenario.Length() {
		source.Problemf(input.Item("load", at)+".until_left",
			"selling %d units takes more than the limit of %d buyers or %s; lower the stock, or raise qps",
			scenario.Sale.Stock, scenarios.MaxUsers, scenarios.MaxLength)
		return 0
	}
	nothing := scenarios.Stage{For: scenarios.Duration(time.Millisecond)} // keeps the numbers of the later stages
	if stage.UntilLeft, stage.For = nil, scenarios.Duration(length); requests == 0 {
		stage = nothing
	}
	scenario.Load = slices.Clone(scenario.Load)
	scenario.Load[at] = stage

	var turns int64
	for i, stage := range scenario.Load {
		if stage.Returning && turns == 0 {
			scenario.Load[i] = nothing
		} else if stage.Returning { // new buyers would take the last units
			scenario.Load[i].Burst = int(min(int64(stage.Burst), turns*clicks))
		}
		if turns += newTurns(stage, clicks); i > at && newTurns(stage, clicks) > 0 {
			break
		}
	}
	return int(min(turns+int64(scenario.Crowd.Bots.AllAccounts()), scenarios.MaxUsers))
}

// canSpareOneBuyer reports that a later stage needs a buyer who returns, and that units are left after both visits.
func canSpareOneBuyer(s scenarios.Scenario, at int) bool {
	quantity := s.Crowd.Quantity.Max
	units := min(2*s.Crowd.Clicks, s.Sale.MostOrders(quantity)) * quantity
	return slices.ContainsFunc(s.Load[at:], func(stage scenarios.Stage) bool { return stage.Returning }) &&
		!slices.ContainsFunc(history.SaleOf(s.Sale).AllItems(), func(item history.Item) bool { return item.Stock <= units })
}

// requestsUntilLeft walks the schedule with a stage that never ends, and with buyers who never get a second turn.
func requestsUntilLeft(scenario scenarios.Scenario, at int) (requests int64, ok bool) {
	endless := scenario.Load[at]
	var spare []int // by item
	for _, item := range history.SaleOf(scenario.Sale).AllItems() {
		spare = append(spare, item.Stock-*endless.UntilLeft)
	}
	endless.For = scenarios.Duration(scenarios.MaxLength)
	scenario.Load = append(slices.Clone(scenario.Load[:at]), endless)
	s := newSchedule(scenario, scenarios.MaxUsers+1, history.Whole)
	last, seatTaken := -1, make([]bool, len(s.choices))
	for j := range s.jobs() {
		if j.buyer == scenarios.MaxUsers {
			break
		}
		if s.Sale.Seats != nil && spare[0] <= 0 && j.stage == at {
			return requests, true // with no seat left, no buy would take the count below zero
		}
		if j.buyer != last && j.due >= s.Sale.Opens.Std() && s.takesStock(j.buyer) {
			item, quantity := s.choice(j.buyer, j.seq), s.quantity(j.buyer)
			units := min(s.Crowd.Clicks, s.Sale.MostOrders(quantity)) * quantity
			if seat := item; s.Sale.Seats != nil {
				if item = 0; seatTaken[seat] {
					units = 0
				}
				seatTaken[seat] = true
			}
			if spare[item] -= units; spare[item] < 0 && j.stage == at {
				return requests, true
			}
		}
		if last = j.buyer; j.stage == at {
			requests++
		}
	}
	return 0, false
}

func (s *schedule) takesStock(buyer int) bool {
	intention := s.intention(buyer)
	return s.Sale.TakesStock != scenarios.AtPayment || intention != keeps && intention != cancels
}
