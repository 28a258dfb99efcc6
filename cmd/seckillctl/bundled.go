package main

import (
	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/settings"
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
	if crowd := scenario.Crowd; crowd.Pays+crowd.PaysLate > 0 && scenario.Server.Orders.PaymentURL != "" {
		source.Problemf("server.orders.payment_url", "a rehearsal pays at the sandbox, never at a provider; remove this")
	}
	if reason := misfit(scenario); reason != "" {
		source.Problemf("stack.strategy", "%s", reason)
	}
}

// misfit says why the scenario's strategy cannot run it, and what can. It is empty if nothing is in the way.
func misfit(scenario scenarios.Scenario) string {
	switch strategy := strategyOf(scenario); {
	case strategy.Name == "":
	case strategy.NeedsRowLocks && scenario.Stack.DB == "sqlite":
		return strategy.Name + " needs row locks, and SQLite has one writer; use --db mysql or --db postgres"
	case strategy.NeedsIndependentMasters && scenario.Stack.Redis != "independent":
		return strategy.Name + " needs three unrelated masters; use --redis independent"
	case scenario.Crowd.FollowsUp() && !strategy.Payments:
		return strategy.Name + " takes no payments or cancellations; use reference or lua-mq, or remove them from crowd"
	case scenario.AwaitsExpiry() && !strategy.Payments:
		return strategy.Name + " expires no orders; use reference or lua-mq, or remove sale.pay_within"
	case !strategy.Holds && scenario.Server.Overload.MaxBacklog > 0 && scenario.Server.Overload.MaxBacklog < settings.Default().Overload.MaxBacklog:
		return strategy.Name + " cannot bound its backlog; use reference, or --set overload.max_backlog=0"
	case scenario.Server.Overload.WaitingRoom.Size > 0 && !strategy.Holds:
		return strategy.Name + " has no waiting room; use reference, or remove server.overload.waiting_room"
	}
	return ""
}
