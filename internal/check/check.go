// Package check decides whether a sale's books are right. It is a pure function of a history and an audit,
// and knows no strategy, store or server.
package check

import (
	"time"

	"seckillctl/internal/history"
)

// Invariant is one property of a sound sale.
type Invariant struct {
	ID    string
	judge func(*books) Result
}

// Invariants lists them all, in the order that reports show.
var Invariants = []Invariant{
	{"no-negative-stock", noNegativeStock},
	{"no-oversell", noOversell},
	{"one-order-per-user", oneOrderPerUser},
	{"counts-reconcile", countsReconcile},
	{"no-lost-order", noLostOrder},
	{"no-phantom-order", noPhantomOrder},
	{"no-undersell", noUndersell},
	{"payment-final", paymentFinal},
	{"sale-window", saleWindow},
}

// Findings is what Check concludes.
type Findings struct {
	Results   []Result
	Wins      []time.Duration // when each distinct win was told, in order
	SoldOut   *time.Duration  // when the wins first added up to the stock
	Missing   int             // wins that have no order
	Recovered int             // orders of buyers whose request ended unknown
}

// Check judges every invariant. It fails only if the history cannot be read.
func Check(h *history.History, audit history.Audit) (Findings, error) {
	b, err := openBooks(h, audit)
	if err != nil {
		return Findings{}, err
	}
	findings := b.totals()
	for _, invariant := range Invariants {
		result := b.unlessSetupRaced(invariant.judge(b))
		result.ID = invariant.ID
		findings.Results = append(findings.Results, result)
	}
	return findings, illustrate(h, findings.Results)
}
