// Package cause finds the events in the evidence that help to explain a verdict. It says what happened, when, and
// beside which fault. It never says how, and it never changes a verdict.
package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/phrase"
)

// Kind is a kind of event.
type Kind string

// The kinds.
const (
	PartExited      Kind = "part_exited"
	StockRose       Kind = "stock_rose"
	OrdersFell      Kind = "orders_fell"
	StockFellTooFar Kind = "stock_fell_too_far"
	CasesCluster    Kind = "cases_cluster"
	StockMissedWins Kind = "stock_missed_wins"
)

var mostTellingFirst = []Kind{StockRose, OrdersFell, StockFellTooFar, CasesCluster, StockMissedWins}

// Cause is one event.
type Cause struct {
	Kind     Kind
	Subject  string // the store or the invariant
	From, To time.Duration
	Faults   []history.Fault // in effect then or, if none was, just before
	Figures  map[string]int64
	Sentence string
}

// Find lists what the stores and the cases of violations show, the most telling first.
func Find(h *history.History, audit history.Audit, findings *invariant.Findings) []Cause {
	causes := slices.Concat(inStores(h, audit, findings), clusters(h.Faults, audit, findings))
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Compare(slices.Index(mostTellingFirst, a.Kind), slices.Index(mostTellingFirst, b.Kind))
	})
	return causes
}

// justBefore is how long after a fault was healed an event is still told beside it.
const justBefore = 10 * time.Second

// Beside finds the faults that were in effect between two moments, or else the one that came just before. The clause
// names them and starts with a comma. It is empty if there are none.
func Beside(all []history.Fault, from, to time.Duration) (faults []history.Fault, clause string) {
	var last *history.Fault
	for i, f := range all {
		switch {
		case f.Start > to:
		case f.Healed >= from:
			faults = append(faults, f)
		case from <= max(f.Healed+justBefore, f.Ready) && (last == nil || f.Healed > last.Healed):
			last = &all[i]
		}
	}
	switch {
	case faults != nil:
		return faults, ", during " + strings.Join(phrase.Each(faults, Name), " and ")
	case last != nil:
		return []history.Fault{*last}, fmt.Sprintf(", %s after %s was healed",
			clock(from-last.Healed), phrase.Fault(last.Kind, last.Node))
	}
	return nil, ""
}

// Name tells a fault from the others of its run, as in "kill (api) at 2.00 s".
func Name(f history.Fault) string { return phrase.Fault(f.Kind, f.Node) + " at " + clock(f.Start) }

func clock(at time.Duration) string { return fmt.Sprintf("%.2f s", float64(at.Microseconds())/1e6) }

func units(n int64) string {
	if n == 1 {
		return "1 unit"
	}
	return phrase.Comma(n) + " units"
}
