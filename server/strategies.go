package server

import (
	"fmt"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/strategy"
)

// Strategy describes one design that the server can sell by.
type Strategy struct {
	Name, Design string
	Race         string // the interleaving that breaks it, or why there is none
	Trials       []Trial
	StockKey     string // a key in the Redis slot that holds its stock, or its lock

	NeedsRowLocks, NeedsIndependentMasters bool

	Payments bool // its orders can be paid, cancelled and left to expire
	Holds    bool // it can make buyers wait, with a bounded backlog or a waiting room

	StoresAtEnd bool // its orders reach the ledger only once the sale has sold out or closed
}

// Trial is a rehearsal of a design, with its expected verdict. It must fail with at least the invariants in Breaks
// violated, or fail by the threshold in Misses alone, or be inconclusive if Inconclusive is set, or else pass.
type Trial struct {
	Command      string // the arguments of seckillctl, without --strategy
	Breaks       []string
	Inconclusive bool

	Meets, Misses string // a threshold of the scenario, in a trial of speed
}

// Strategies lists them all, the reference first.
func Strategies() []Strategy {
	list := make([]Strategy, len(strategy.All))
	for i, design := range strategy.All {
		list[i] = Strategy{
			Name: design.Name, Design: design.Design, Race: design.Race, StockKey: stockKey(design, firstSale),
			Payments: design.Payable, Holds: design.HasWaitingRoom, StoresAtEnd: design.StoresAtEnd,
			NeedsRowLocks:           design.Needs == strategy.RowLocks,
			NeedsIndependentMasters: design.Needs == strategy.IndependentMasters,
		}
		for _, trial := range design.Trials {
			list[i].Trials = append(list[i].Trials, Trial(trial))
		}
	}
	return list
}

// StockKeyOf is StockKey for one of several Items.
func (s Strategy) StockKeyOf(item int64) string {
	design, _ := find(s.Name)
	return stockKey(design, item)
}

func stockKey(design strategy.Strategy, saleID int64) string {
	s := sale.Sale{ID: saleID}
	if design.StockKeys == nil {
		return s.Key("stock")
	}
	return design.StockKeys(s, 1)[0][0]
}

func find(name string) (strategy.Strategy, error) {
	for _, design := range strategy.All {
		if design.Name == name {
			return design, nil
		}
	}
	return strategy.Strategy{}, fmt.Errorf("unknown strategy %q", name)
}
