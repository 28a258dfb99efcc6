package stack

import (
	"slices"

	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

// Choices lists what each key under `stack` can be, apart from the strategy.
var Choices = map[string][]string{
	"redis":   {"standalone", "sentinel", "cluster", "independent"},
	"queue":   {"nats", "rabbitmq", "redis-streams", "kafka"},
	"db":      {"sqlite", "mysql", "postgres"},
	"runtime": {"auto", "process", "docker"},
	"gateway": {"none", "nginx"},
}

// Validate records in source what the reference stack cannot do of the scenario.
func Validate(scenario scenarios.Scenario, strategies []string, source *input.Source) {
	choose := func(key, chosen string, valid []string) {
		if !slices.Contains(valid, chosen) {
			source.Problemf("stack."+key, "%s", input.Unknown(key, chosen, valid))
		}
	}
	choose("strategy", scenario.Stack.Strategy, strategies)
	choose("redis", scenario.Stack.Redis, Choices["redis"])
	choose("queue", scenario.Stack.Queue, Choices["queue"])
	choose("db", scenario.Stack.DB, Choices["db"])
	choose("runtime", scenario.Stack.Runtime, Choices["runtime"])
	choose("gateway", scenario.Stack.Gateway, Choices["gateway"])
	validateSale(scenario.Sale, source)
	if by := scenario.Server.Guards.Registration; by > 0 && scenario.Sale.Opens > 0 && scenario.Sale.Opens < by {
		source.Problemf("server.guards.registration",
			"registration would end before the buyers could register; set sale.opens to %s or more", by)
	}
}

func validateSale(sale scenarios.Sale, source *input.Source) {
	refuse := func(key, because, instead string) {
		source.Problemf("sale."+key, "the reference server %s; %s, or rehearse your own service with --target",
			because, instead)
	}
	if sale.UnitsPerUser > 0 { // which also lifts per_user
		refuse("units_per_user", "limits a buyer's orders, and not their units", "remove this key")
	} else if sale.PerUser > 1 {
		refuse("per_user", "sells one order per buyer", "use 1")
	}
	if sale.Seats != nil {
		refuse("seats", "sells no seats", "use sale.stock")
	}
	if sale.TakesStock == scenarios.AtPayment {
		refuse("takes_stock", "takes the stock when the order is placed", "remove this key")
	}
}
