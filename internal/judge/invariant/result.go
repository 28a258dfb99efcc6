package invariant

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/phrase"
)

// Status is how an invariant ended.
type Status string

// The statuses.
const (
	Held     Status = "held"
	Violated Status = "violated"
	Unknown  Status = "unknown" // its evidence could not be had
	Skipped  Status = "skipped" // the run has no such thing
)

const (
	maxCases        = 5
	maxCaseRequests = 12
	nobody          = -1
)

// Result is the judgement of one invariant.
type Result struct {
	ID     string
	Status Status
	Count  int64
	Note   string
	Cases  []Case          // the first few
	Times  []time.Duration // of all cases, in no particular order

	// Exercised says that the run gave the service a chance to violate the invariant. If not, ToExercise says how to.
	Exercised  bool
	ToExercise string
}

// Case is one instance of a violation.
type Case struct {
	Buyer    string
	Order    string
	At       time.Duration
	Detail   string
	Requests []history.Request // the buyer's first few, and any that made a promise

	buyer int // position in the roster, or nobody
}

func held(note string) Result { return Result{Status: Held, Note: note} }
func skipped(note, toExercise string) Result {
	return Result{Status: Skipped, Note: note, ToExercise: note + "; " + toExercise}
}

func unknown(format string, args ...any) Result {
	return Result{Status: Unknown, Note: fmt.Sprintf(format, args...)}
}

// evidence gathers what is found against an invariant: proofs, which violate it, and doubts, which make it unknown.
type evidence struct {
	count int64
	cases []Case
	times []time.Duration
	doubt string
}

func (e *evidence) prove(c Case) {
	e.count, e.times = e.count+1, append(e.times, c.At)
	e.keep(c)
}

func (e *evidence) keep(c Case) {
	e.cases = keepEarliest(e.cases, c, maxCases, func(c Case) time.Duration { return c.At })
}

func (e *evidence) doubtf(format string, args ...any) {
	if e.doubt == "" {
		e.doubt = fmt.Sprintf(format, args...)
	}
}

// result concludes. The note is for a violation.
func (e *evidence) result(format string, args ...any) Result {
	switch {
	case e.count > 0:
		return Result{
			Status: Violated, Count: e.count, Cases: e.cases, Times: e.times, Note: fmt.Sprintf(format, args...),
		}
	case e.doubt != "":
		return unknown("%s", e.doubt)
	}
	return held("")
}

func keepEarliest[T any](kept []T, item T, limit int, at func(T) time.Duration) []T {
	position := len(kept)
	for position > 0 && at(item) < at(kept[position-1]) {
		position--
	}
	if position >= limit {
		return kept
	}
	kept = slices.Insert(kept, position, item)
	return kept[:min(len(kept), limit)]
}

// attachRequests gives each case its buyer's requests, in a second pass so that the first need not keep any.
func attachRequests(h *history.History, results []Result) error {
	type excerpt struct{ decisive, other []history.Request }
	excerpts := map[int]*excerpt{}
	for _, result := range results {
		for _, c := range result.Cases {
			if c.buyer != nobody {
				excerpts[c.buyer] = &excerpt{}
			}
		}
	}
	if len(excerpts) == 0 {
		return nil
	}
	sent := func(r history.Request) time.Duration { return r.Sent }
	err := h.Requests(func(r *history.Request) {
		if r.Action.IsPreliminary() {
			return
		}
		if e := excerpts[r.Buyer]; e != nil && r.Final == history.Won {
			e.decisive = keepEarliest(e.decisive, *r, maxCaseRequests/2, sent)
		} else if e != nil {
			e.other = keepEarliest(e.other, *r, maxCaseRequests/2, sent)
		}
	})
	for _, result := range results {
		for i, c := range result.Cases {
			if e := excerpts[c.buyer]; e != nil {
				requests := slices.Concat(e.decisive, e.other)
				slices.SortStableFunc(requests, func(a, b history.Request) int { return cmp.Compare(a.Sent, b.Sent) })
				result.Cases[i].Buyer, result.Cases[i].Requests = h.Roster.Name(c.buyer), requests
			}
		}
	}
	return err
}

func plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return phrase.Comma(n) + " " + noun + "s"
}
