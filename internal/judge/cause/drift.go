package cause

import "seckillctl/internal/judge/phrase"

// missedWins finds a loss that hides inside a fall of the stock. The readings cannot tell a deduction that was undone
// from one that never arrived, and only the audit tells either from one that is late.
func (s *store) missedWins() []Cause {
	was, is, atEnd := s.drift(s.surplus)
	won, fell := is.Won-was.Asked-(is.Released-was.Released), was.value-is.value
	// A stock that has run out cannot follow the wins, so that says no more than no-oversell does.
	if atEnd <= 0 || won <= max(fell, 0) || is.value <= 0 {
		return nil
	}
	moved := "fell by only " + phrase.Comma(fell)
	if fell == 0 {
		moved = "did not fall"
	} else if fell < 0 {
		moved = "rose by " + phrase.Comma(-fell)
	}
	c := s.between(StockMissedWins, was, is, min(won-fell, atEnd),
		"buyers won at least %s, but the stock in %s %s. By the audit it was at least %s too high",
		units(won), s.name, moved, units(atEnd))
	c.Figures["won"], c.Figures["at_audit"] = won, atEnd
	return []Cause{c}
}

// fellTooFar finds units that left a stock with no buy to take them, and that never came back.
func (s *store) fellTooFar() []Cause {
	was, is, atEnd := s.drift(func(r reading) int64 { return s.gone(r) - r.Asked - r.Unsure })
	// A store that trails the replies may also have caught up with earlier buys.
	explained, fell := is.Asked+is.Unsure-max(s.taken(was), 0), was.value-is.value
	if atEnd <= 0 || fell <= explained {
		return nil
	}
	c := s.between(StockFellTooFar, was, is, min(fell-explained, atEnd),
		"the stock in %s fell by %s, of which wins and buys without a clear answer explain at most %s. "+
			"By the audit it was at least %s too low",
		s.name, phrase.Comma(fell), phrase.Comma(explained), units(atEnd))
	c.Figures["explained"], c.Figures["at_audit"] = explained, atEnd
	return []Cause{c}
}

// drift finds the two readings between which most of a difference arose that lasted until the audit, and gives its size
// at the audit. That is 0 if there is none, or if it grew little by little, which is no event.
func (s *store) drift(difference func(reading) int64) (was, is reading, atEnd int64) {
	if !s.final || len(s.readings) < 2 {
		return was, is, 0
	}
	last := len(s.readings) - 1
	lasting := make([]int64, len(s.readings)) // the part of the difference that never went away again
	lasting[last] = max(difference(s.readings[last]), 0)
	for i := last - 1; i >= 0; i-- {
		lasting[i] = max(min(difference(s.readings[i]), lasting[i+1]), 0)
	}
	growth := func(until int) int64 { return lasting[until] - lasting[until-1] }
	to := 1
	for i := 2; i <= last; i++ {
		if growth(i) > growth(to) {
			to = i
		}
	}
	from, noise := to-1, growth(to)/4
	for from > 0 && growth(from) > noise {
		from--
	}
	for to < last && growth(to+1) > noise {
		to++
	}
	if 2*(lasting[to]-lasting[from]) < lasting[last] {
		return was, is, 0
	}
	return s.readings[from], s.readings[to], lasting[last]
}
