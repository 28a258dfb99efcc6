package main

import (
	"seckillctl/chaos/stack"
	"seckillctl/internal/input"
	"seckillctl/scenarios"
	"seckillctl/server"
)

func strategyNames() (names []string) {
	for _, strategy := range server.Strategies() {
		names = append(names, strategy.Name)
	}
	return names
}

// strategyOf is empty for a name that is not known.
func strategyOf(scenario scenarios.Scenario) server.Strategy {
	for _, strategy := range server.Strategies() {
		if strategy.Name == scenario.Stack.Strategy {
			return strategy
		}
	}
	return server.Strategy{}
}

// validateBundled records in source what the bundled server cannot do of the scenario.
func validateBundled(scenario scenarios.Scenario, source *input.Source) {
	stack.Validate(scenario, strategyNames(), source)
	scenario.Crowd.ValidateViews(source, "the bundled server", server.Views)
	crowd, strategy := scenario.Crowd, strategyOf(scenario)
	if crowd.Pays+crowd.PaysLate > 0 && scenario.Server.Orders.PaymentURL != "" {
		source.Problemf("server.orders.payment_url", "a rehearsal pays at the sandbox, never at a provider; remove this")
	}
	if strategy.Name == "" {
		return
	}
	if crowd.FollowsUp() && !strategy.Payments {
		source.Problemf("stack.strategy", "%s takes no payments or cancellations; use reference or lua-mq, or remove them from crowd", strategy.Name)
	}
	if scenario.Server.Overload.WaitingRoom.Size > 0 && !strategy.Holds {
		source.Problemf("stack.strategy", "%s has no waiting room; use reference, or remove server.overload.waiting_room", strategy.Name)
	}
}
