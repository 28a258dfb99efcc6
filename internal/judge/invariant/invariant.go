// Package invariant checks the rules that every correct sale keeps, with one file for each. It is a pure function of
// a history and an audit, and knows no strategy, store or server.
package invariant

import (
	"time"

	"seckillctl/internal/evidence/history"
)

// Invariant is one rule that a correct sale keeps.
type Invariant struct {
	ID         string
	judge      func(*facts) Result
	toExercise func(*facts) string
	applies    func(*facts) bool // nil for always; a report lists only those that apply
}

// All lists the invariants, in the order that reports show.
var All = []Invariant{
	{"no-negative-stock", noNegativeStock, unlessStockContested, nil},
	{"no-oversell", forEachItem(noOversell), unlessStockContested, nil},
	{"one-order-per-user", unlessSessionEnded(oneOrderPerUser), unlessLimitReached, nil},
	{"counts-reconcile", forEachItem(countsReconcile), unlessSomethingSold, nil},
	{"no-lost-order", noLostOrder, unlessSomebodyWon, nil},
	{"no-phantom-order", noPhantomOrder, unlessSomethingSold, nil},
	{"no-undersell", forEachItem(noUndersell), unlessSomethingSold, nil},
	{"payment-final", paymentFinal, unlessPaid, nil},
	{"sale-window", saleWindow, unlessWindowTried, nil},
	{"unique-order-id", uniqueOrderID, unlessSeveralSold, nil},
	{"cancellation-final", cancellationFinal, unlessCancelled, nil},
	{"units-per-user", unlessSessionEnded(unitsPerUser), unlessUnitsReached, limitsUnits},
	{"no-wrong-item", noWrongItem, unlessSomethingSold, offersChoice},
	{"one-order-per-seat", forEachItem(oneOrderPerSeat), unlessSeatContested, hasSeats},
	{"one-order-per-request", oneOrderPerRequest, unlessResendAccepted, hasResends},
	{"one-charge-per-order", oneChargePerOrder, unlessPaidTwice, hasCharges},
}

// Findings is what Check concludes.
type Findings struct {
	Results   []Result
	Wins      []time.Duration // when each distinct win was told, in order
	SoldOut   *time.Duration  // when the wins first added up to the stock
	Missing   int             // wins that have no order
	Recovered int             // orders of buyers whose request ended unknown
	Caveats   []string        // what the invariants that held do not cover

	// StockLastsUntil is the moment until which every buy surely had enough units left for it.
	StockLastsUntil time.Duration
	Items           []ItemFindings // by Request.Choice; nil for a sale of one item

	// Units is what the replies said by the time of each sample, and of the audit. It is nil if some may be missing.
	Units map[time.Duration]Units
	// UnitsOf is the same for the stock of each item, at the times when that was read.
	UnitsOf map[string]map[time.Duration]Units

	buyers []buyerDemand
}

// ItemFindings is about one of several items.
type ItemFindings struct {
	StockLastsUntil time.Duration
	Buyers          int // who asked for it in the load
}

// MayHaveOrder reports whether any buy of this buyer in the load ended as won, queued or unknown.
func (f *Findings) MayHaveOrder(buyer int) bool {
	return buyer < len(f.buyers) && f.buyers[buyer].mayHaveOrder()
}

// Check judges every invariant. It fails only if the history cannot be read.
func Check(h *history.History, audit history.Audit) (Findings, error) {
	f, err := collectFacts(h, audit)
	if err != nil {
		return Findings{}, err
	}
	findings := f.totals()
	findings.Caveats, findings.Units = f.caveats(), f.unitsAtReadings()
	findings.UnitsOf = map[string]map[time.Duration]Units{}
	for _, item := range f.items {
		if findings.UnitsOf[item.item] = findings.Units; item != f {
			findings.UnitsOf[item.item] = item.unitsAtReadings()
		}
	}
	for _, invariant := range All {
		if invariant.applies != nil && !invariant.applies(f) {
			continue
		}
		result := f.unlessSetupRaced(invariant.judge(f))
		if result.Status == Held || result.Status == Unknown {
			result.ToExercise = invariant.toExercise(f)
		}
		result.ID, result.Exercised = invariant.ID, result.ToExercise == ""
		findings.Results = append(findings.Results, result)
	}
	return findings, attachRequests(h, findings.Results)
}
