package cause

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/phrase"
)

// mostSteps is how many steps backwards are told of one store. The largest are kept.
const mostSteps = 3

// reading is one value of a store, beside what the buyers had been told by then.
type reading struct {
	at    time.Duration
	value int64
	invariant.Units
}

// store is one stock, or the count of orders, over time.
type store struct {
	name     string
	initial  int64
	told     map[time.Duration]invariant.Units
	readings []reading
	final    bool // the last reading is that of an audit which found the stores at rest
	faults   []history.Fault
}

func inStores(h *history.History, audit history.Audit, findings *invariant.Findings) (causes []Cause) {
	if findings.Units == nil {
		return nil
	}
	orders, stocks := &store{name: "orders", told: findings.Units, faults: h.Faults}, map[string]*store{}
	itemOf := map[string]string{}
	for _, left := range audit.Stock {
		itemOf[left.Name()] = left.Item
	}
	stock := func(name string) *store {
		if item := itemOf[name]; stocks[name] == nil {
			stocks[name] = &store{
				name: name, initial: h.Run.Sale.StockOf(item), told: findings.UnitsOf[item], faults: h.Faults,
			}
		}
		return stocks[name]
	}
	add := func(s *store, at time.Duration, value int64) {
		s.readings = append(s.readings, reading{at, value, s.told[at]})
	}
	for _, sample := range h.Samples {
		if audit.Settled && sample.At > audit.At {
			continue
		}
		for name, value := range sample.Stock {
			add(stock(name), sample.At, value)
		}
		if sample.Orders != nil {
			add(orders, sample.At, *sample.Orders)
		}
	}
	// An audit takes a while, so it comes after the samples only if the stores were at rest.
	for _, left := range audit.Stock {
		if left.Error == "" && audit.Settled {
			add(stock(left.Name()), audit.At, left.Value)
			stock(left.Name()).final = true
		}
	}
	if audit.Orders.Readable() && audit.Settled {
		add(orders, audit.At, int64(len(audit.Orders.Rows)))
	}
	for _, name := range slices.Sorted(maps.Keys(stocks)) {
		if stocks[name].told == nil {
			continue // no audit says which item it is of
		}
		steps := stocks[name].rises()
		if steps == nil {
			steps = stocks[name].missedWins()
		}
		causes = slices.Concat(causes, steps, stocks[name].fellTooFar())
	}
	return append(causes, orders.falls()...)
}

// gone is how many units a stock lacks.
func (s *store) gone(r reading) int64 { return s.initial - r.value }

// surplus is how far a stock is above what the wins leave. A store that is written after the reply has one for a while.
func (s *store) surplus(r reading) int64 { return r.Won - r.Released - s.gone(r) }

// taken is how many units had surely left a stock for wins. Only a buy that was sent before a reading can later raise
// the stock above it. Going no further than the wins leaves out what a refused buy held for a moment.
func (s *store) taken(r reading) int64 { return min(s.gone(r)-r.Unsure, r.Won) }

// rises finds where a stock got units back that had left it for good. That is wrong however far it trails the replies.
func (s *store) rises() []Cause {
	var causes []Cause
	var most int64 // that was unexplained since the lowest reading
	lowest, last := s.readings[0], len(s.readings)-1
	for i, r := range s.readings {
		unexplained := s.taken(lowest) - r.Released - s.gone(r)
		// A sum of several keys is not read at one moment, so the next reading must bear it out.
		if unexplained > most && s.surplus(s.readings[min(i+1, last)]) > 0 {
			if most > 0 {
				causes = causes[:len(causes)-1] // the same rise, which went on
			}
			causes, most = append(causes, s.rise(lowest, r, unexplained)), unexplained
		}
		if s.taken(r) >= s.taken(lowest) {
			lowest, most = r, 0
		}
	}
	return largest(causes)
}

func (s *store) rise(was, is reading, unexplained int64) Cause {
	c := s.between(StockRose, was, is, unexplained,
		"the stock in %s rose by %s, from %s to %s, which is at least %s more than "+
			"cancellations, expiries and returned reservations can explain",
		s.name, phrase.Comma(is.value-was.value), phrase.Comma(was.value), phrase.Comma(is.value),
		phrase.Comma(unexplained))
	if atEnd := s.surplus(s.readings[len(s.readings)-1]); s.final && atEnd > 0 {
		c.Figures["at_audit"] = atEnd
		c.Sentence += fmt.Sprintf(" Over the whole run, buyers won at least %s that this stock did not count.",
			units(atEnd))
	}
	return c
}

// falls finds where orders vanished. Some services delete an order that is cancelled, and each has at least one unit.
func (s *store) falls() []Cause {
	var causes []Cause
	for i := 1; i < len(s.readings); i++ {
		was, is := s.readings[i-1], s.readings[i]
		if unexplained := was.value - is.value - was.Unsure - is.Released; unexplained > 0 {
			causes = append(causes, s.between(OrdersFell, was, is, unexplained,
				"the number of stored orders fell from %s to %s, which is at least %s more than %s",
				phrase.Comma(was.value), phrase.Comma(is.value), phrase.Comma(unexplained),
				"cancellations and expiries can explain"))
		}
	}
	return largest(causes)
}

func largest(causes []Cause) []Cause {
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Compare(b.Figures["unexplained"], a.Figures["unexplained"])
	})
	return causes[:min(len(causes), mostSteps)]
}

// between is an event that lies between two readings.
func (s *store) between(kind Kind, was, is reading, unexplained int64, format string, args ...any) Cause {
	faults, clause := Beside(s.faults, was.at, is.at)
	what := fmt.Sprintf(format, args...)
	return Cause{
		Kind: kind, Subject: s.name, From: was.at, To: is.at, Faults: faults,
		Figures:  map[string]int64{"before": was.value, "after": is.value, "unexplained": unexplained},
		Sentence: fmt.Sprintf("Between %s and %s%s, %s.", clock(was.at), clock(is.at), clause, what),
	}
}
