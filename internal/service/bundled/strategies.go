package bundled

import (
	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/settings"
	"seckillctl/scenarios"
	"seckillctl/server"
)

// StrategyNames lists the designs that the reference server can sell by.
func StrategyNames() (names []string) {
	for _, strategy := range server.Strategies() {
		names = append(names, strategy.Name)
	}
	return names
}

// Strategy returns the scenario's strategy, which is empty if its name is not known.
func Strategy(scenario scenarios.Scenario) server.Strategy {
	for _, strategy := range server.Strategies() {
		if strategy.Name == scenario.Stack.Strategy {
			return strategy
		}
	}
	return server.Strategy{}
}

// Validate records in source what the reference server cannot do of the scenario.
func Validate(scenario scenarios.Scenario, source *input.Source) {
	stack.Validate(scenario, StrategyNames(), source)
	scenario.Crowd.ValidateViews(source, "the reference server", server.Views)
	validateItems(scenario, source)
	if pays(scenario.Crowd) && scenario.Server.Orders.PaymentURL != "" {
		source.Problemf("server.orders.payment_url",
			"a rehearsal pays in the built-in sandbox, never at a real provider; remove this key")
	}
	if reason := WhyUnfit(scenario); reason != "" {
		source.Problemf("stack.strategy", "%s", reason)
	}
	chaos.Validate(scenario, source)
}

func pays(crowd scenarios.Crowd) bool { return crowd.Pays+crowd.PaysLate+crowd.PaysAndCancels > 0 }

// WhyUnfit says why the scenario's strategy cannot run it, and what can. It is empty if the strategy fits.
func WhyUnfit(scenario scenarios.Scenario) string {
	overload := scenario.Server.Overload
	switch strategy := Strategy(scenario); {
	case strategy.Name == "":
	case strategy.NeedsRowLocks && scenario.Stack.DB == "sqlite":
		return strategy.Name + " needs row locks, and SQLite has one writer; use --db mysql or --db postgres"
	case strategy.NeedsIndependentMasters && scenario.Stack.Redis != "independent":
		return strategy.Name + " needs three unrelated masters; use --redis independent"
	case scenario.Crowd.FollowsUp() && !strategy.Payments:
		return strategy.Name + " takes no payments or cancellations; " +
			"use reference or lua-mq, or remove them from crowd"
	case scenario.AwaitsExpiry() && !strategy.Payments:
		return strategy.Name + " expires no orders; use reference or lua-mq, or remove sale.pay_within"
	case strategy.StoresAtEnd && scenario.Sale.Items != nil && scenario.Sale.Closes == 0:
		return strategy.Name + " would never store the orders of an item that does not sell out; " +
			"set sale.closes, or use another strategy"
	case !strategy.Holds && overload.MaxBacklog > 0 && overload.MaxBacklog < settings.Default().Overload.MaxBacklog:
		return strategy.Name + " cannot limit its backlog; use reference, or --set overload.max_backlog=0"
	case overload.WaitingRoom.Size > 0 && !strategy.Holds:
		return strategy.Name + " has no waiting room; use reference, or remove server.overload.waiting_room"
	}
	return ""
}
