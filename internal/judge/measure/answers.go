package measure

import (
	"math"
	"slices"
	"sort"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
)

const (
	never = time.Duration(math.MaxInt64)

	shortestSlot = 10 * time.Millisecond
	mostSlots    = 100_000 // whatever the run's length
)

// answerKind is what the end of a buy says about the service.
type answerKind int

const (
	failed  answerKind = iota // no usable answer, or sold_out long before the stock ran out
	refused                   // an answer that a guard may give, and a broken service too
	right
)

// slot is the buys that were sent in one short stretch of time.
type slot struct {
	count      [right + 1]int32
	firstSent  time.Duration
	lastEnd    time.Duration // of the slot's buys
	firstRight time.Duration // the earliest right answer to a buy of this slot or, once finished, of any from here on
}

func (s *slot) buys() int { return int(s.count[failed] + s.count[refused] + s.count[right]) }

// wait is how long it took from the slot's first buy until any buy from then on got a right answer.
func (s *slot) wait() time.Duration { return s.firstRight - s.firstSent }

// answers is how the people's buys ended, over time.
type answers struct {
	width time.Duration
	slots []slot
}

func newAnswers(end time.Duration) *answers {
	width := max(shortestSlot, end/mostSlots)
	return &answers{width, slices.Repeat([]slot{{firstSent: never, firstRight: never}}, int(end/width)+1)}
}

func (a *answers) index(at time.Duration) int {
	return int(min(max(at/a.width, 0), time.Duration(len(a.slots)-1)))
}

func (a *answers) add(r *history.Request, kind answerKind) {
	s := &a.slots[a.index(r.Sent)]
	s.count[kind]++
	s.firstSent, s.lastEnd = min(s.firstSent, r.Sent), max(s.lastEnd, r.Resolved)
	if kind == right {
		s.firstRight = min(s.firstRight, r.Resolved)
	}
}

// finish drops the slots in which nobody asked.
func (a *answers) finish() stretch {
	slots := slices.DeleteFunc(a.slots, func(s slot) bool { return s.buys() == 0 })
	for i := len(slots) - 2; i >= 0; i-- {
		slots[i].firstRight = min(slots[i].firstRight, slots[i+1].firstRight)
	}
	return slots
}

func judgeAnswer(r *history.Request, h *history.History, findings *invariant.Findings) answerKind {
	stockLastsUntil := findings.StockLastsUntil
	if findings.Items != nil {
		stockLastsUntil = findings.Items[r.Choice].StockLastsUntil
	}
	outsideWindow := h.Clock.Opens != nil && r.Sent <= *h.Clock.Opens+invariant.ClockTolerance ||
		h.Clock.Closes != nil && r.Answered >= *h.Clock.Closes-invariant.ClockTolerance
	switch {
	case r.Final.IsError():
		return failed
	case r.Final == history.Won || r.Final == history.Duplicate && findings.MayHaveOrder(r.Buyer):
		return right
	case r.Final == history.Queued && h.Run.Polls:
		return refused // polling never got its answer
	case r.Final == history.Queued || r.Resolved >= stockLastsUntil || r.Final == history.Closed && outsideWindow:
		return right
	case r.Final == history.SoldOut && r.Resolved < stockLastsUntil-invariant.LastingRefusal:
		return failed
	}
	return refused
}

// stretch is the slots of some time, in order.
type stretch []slot

// after is the position of the first slot that began at a moment or later.
func (s stretch) after(at time.Duration) int {
	return sort.Search(len(s), func(i int) bool { return s[i].firstSent >= at })
}

func (s stretch) between(from, to time.Duration) stretch {
	return s[s.after(from):max(s.after(from), s.after(to))]
}

func (s stretch) count(kind answerKind) (n int) {
	for i := range s {
		n += int(s[i].count[kind])
	}
	return n
}

func (s stretch) buys() int { return s.count(failed) + s.count(refused) + s.count(right) }

func (s stretch) share(kind answerKind) float64 {
	return float64(s.count(kind)) / float64(max(s.buys(), 1))
}

// idleBefore is how long no buy had been under way, since from, when the buy was sent whose right answer came at end.
func (s stretch) idleBefore(from, end time.Duration) time.Duration {
	busyUntil := from
	for _, slot := range s {
		if slot.count[right] > 0 && slot.firstRight >= end {
			return max(slot.firstSent-busyUntil, 0)
		}
		busyUntil = max(busyUntil, slot.lastEnd)
	}
	return 0
}

// usualWait is the median.
func (s stretch) usualWait() time.Duration {
	if len(s) == 0 {
		return 0
	}
	waits := make([]time.Duration, len(s))
	for i := range s {
		waits[i] = min(s[i].wait(), ceiling)
	}
	slices.Sort(waits)
	return waits[len(waits)/2]
}

// An outage is a time in which over a fifth of the buys fail. It is judged on enough buys, and enough time, that
// stray errors make none.
const (
	outageShare    = 0.2
	outageBuys     = 20
	outageTime     = 250 * time.Millisecond
	outageFailures = 3
	fewestProofs   = 5 // right answers that show that an outage is over
)

// lastOutage is the position of the last slot of the last outage, or -1.
// Nothing but refusals for a long time is one too.
func (s stretch) lastOutage() int {
	var buys, failures int
	start, refusedUntil := len(s), -1
	for end := len(s) - 1; end >= 0; end-- {
		for start > 0 && (start > end || buys < outageBuys || s[end].firstSent-s[start].firstSent < outageTime) {
			start--
			buys, failures = buys+s[start].buys(), failures+int(s[start].count[failed])
		}
		if failures >= outageFailures && float64(failures) > outageShare*float64(buys) {
			for s[end].count[failed] == 0 {
				end--
			}
			return end
		}
		buys, failures = buys-s[end].buys(), failures-int(s[end].count[failed])

		switch {
		case s[end].count[right] > 0:
			refusedUntil = -1
		case refusedUntil < 0:
			refusedUntil = end
		case s[refusedUntil].firstSent-s[end].firstSent >= invariant.LastingRefusal && refusedUntil-end >= fewestProofs:
			return refusedUntil
		}
	}
	return -1
}
