package server

import (
	"fmt"

	"seckillctl/server/internal/strategy"
)

// Strategy describes one design that the server can sell by.
type Strategy struct {
	Name, Design string
	StockKey     string // in Redis
	Flaws        []Flaw

	Payments bool // its orders can be paid, cancelled and left to expire
	Holds    bool // it can hold buyers back, by a bounded backlog or a waiting room
}

// Flaw is a built-in scenario that catches a design, and the invariant that it breaks there.
// With no invariant, the run is inconclusive.
type Flaw struct {
	Scenario  string
	Fault     string // in place of the scenario's, as for --fault
	Invariant string
}

// Strategies lists them all, the reference first.
func Strategies() []Strategy {
	list := make([]Strategy, len(strategy.All))
	for i, design := range strategy.All {
		list[i] = Strategy{Name: design.Name, Design: design.Design, StockKey: design.StockKey(Config{}.sale()), Payments: !design.Unkeyed, Holds: design.Holds}
		for _, flaw := range design.Flaws {
			list[i].Flaws = append(list[i].Flaws, Flaw(flaw))
		}
	}
	return list
}

func find(name string) (strategy.Strategy, error) {
	for _, design := range strategy.All {
		if design.Name == name {
			return design, nil
		}
	}
	return strategy.Strategy{}, fmt.Errorf("unknown strategy %q", name)
}
