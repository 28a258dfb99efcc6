// Package measure turns a history into figures: rates, latencies, errors and times to recover. It judges nothing.
package measure

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

const maxErrorGroups = 1000

// Figures describe the people's scheduled buys by their first reply, unless a field says otherwise.
type Figures struct {
	Total   Tally
	Stages  []Tally
	Buyers  int
	Service *hdrhistogram.Histogram // from sending to the reply
	SendLag *hdrhistogram.Histogram // from the scheduled time to sending
	Causes  map[history.Cause]int64
	Errors  []ErrorGroup // of every kind of request, most frequent first

	AfterFaults OutsideFaults // the buys after the last fault's window

	Routes Routes
	Crowds Crowds

	Series    *Series
	Intervals *Intervals

	LateRequests, LateWon    int64
	LateUnknown, LateNotSent int64
	Pays, Cancels            FollowUps
	PayLinks                 FollowUps
	LatePays, LatePayLinks   FollowUps // of those who pay at the deadline, and in neither of the above
	PaysAndCancels           FollowUps // that were sent at the same moment, and are in none of the above
	StillQueued              int64     // buys, late ones too, whose final outcome is queued

	came []bool // by buyer
}

// ErrorGroup is the requests that went wrong in the same way.
type ErrorGroup struct {
	ErrorKind
	Example string
	Count   int64
}

// ErrorKind is what makes two errors the same.
type ErrorKind struct {
	Action  history.Action
	View    string // or the name of a prepare step
	Bot     bool
	Outcome history.Outcome
	Cause   history.Cause
	Status  int
	shape   string
}

// Asked names the kind of request, as in "buy", "bot buy" or "view page".
func (k ErrorKind) Asked() string {
	asked := strings.TrimSpace(k.Action.String() + " " + k.View)
	if k.Action != history.View {
		asked = cmp.Or(k.View, asked)
	}
	if k.Bot {
		return "bot " + asked
	}
	return asked
}

// Measure reads the history once.
func Measure(h *history.History, scenario scenarios.Scenario) (*Figures, error) {
	stages, windows := scenario.Load, newFaultWindows(h.Faults, scenario.Thresholds.Recovery)
	f := &Figures{
		Stages: make([]Tally, len(stages)), Service: newHistogram(), SendLag: newHistogram(),
		Causes: map[history.Cause]int64{},
		Routes: newRoutes(h), Crowds: newCrowds(h.Roster.Count),
	}
	end := span(h, stages)
	f.Series, f.Intervals = newSeries(end), newIntervals(end)
	groups := map[ErrorKind]*ErrorGroup{}
	err := h.Requests(func(r *history.Request) {
		if r.Outcome.IsError() && r.Action != history.Link { // whose failure is also that of its buy
			groupError(groups, r, cmp.Or(h.ViewName(r), h.Steps.Name(r)))
		}
		f.Routes.add(r, h.Steps)
		f.Crowds.add(r)
		f.addOutsideFaults(r, windows)
		if r.Action == history.Buy && r.Final == history.Queued {
			f.StillQueued++
		}
		switch {
		case h.Steps.LeadsOn(r): // an attempt counts once, by the step at which it ended
		case r.Action == history.Buy && r.Repeat, r.Action != history.Buy && r.Late:
		case r.Action != history.Buy && r.Paired:
			f.PaysAndCancels.add(r, windows)
		case r.Action == history.Cancel:
			f.Cancels.add(r, windows)
		case r.Action == history.Pay && r.AtDeadline:
			f.LatePays.add(r, windows)
		case r.Action == history.Pay:
			f.Pays.add(r, windows)
		case r.Action == history.PayLink && r.AtDeadline:
			f.LatePayLinks.add(r, windows)
		case r.Action == history.PayLink:
			f.PayLinks.add(r, windows)
		case r.Action != history.Buy || r.Bot:
		case r.Late:
			f.addLate(r)
		case r.Stage < len(f.Stages):
			f.addBuy(r)
		}
	})
	for _, step := range []*FollowUps{&f.Pays, &f.Cancels, &f.PayLinks, &f.LatePays, &f.LatePayLinks, &f.PaysAndCancels} {
		step.finish(f.Crowds.wins, h.Run.Sale)
	}
	f.Crowds.finish()
	f.Series.finish(h, stages)
	for i := range f.Stages {
		f.Total.merge(&f.Stages[i])
	}
	for group := range maps.Values(groups) {
		f.Errors = append(f.Errors, *group)
	}
	slices.SortFunc(f.Errors, func(a, b ErrorGroup) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause), a.Status-b.Status,
			cmp.Compare(a.shape, b.shape), cmp.Compare(a.Action, b.Action), cmp.Compare(a.Asked(), b.Asked()))
	})
	return f, err
}

func (f *Figures) addLate(r *history.Request) {
	switch f.LateRequests++; r.Final {
	case history.Won:
		f.LateWon++
	case history.Unknown:
		f.LateUnknown++
	case history.NotSent:
		f.LateNotSent++
	}
}

func (f *Figures) addBuy(r *history.Request) {
	f.Stages[r.Stage].add(r)
	f.Series.add(r)
	if r.Buyer >= len(f.came) {
		f.came = append(f.came, make([]bool, r.Buyer+1-len(f.came))...)
	}
	if !f.came[r.Buyer] {
		f.came[r.Buyer], f.Buyers = true, f.Buyers+1
	}
	if r.Outcome.IsError() {
		f.Causes[r.Cause]++
	}
	if r.Outcome != history.NotSent {
		f.Intervals.add(r)
		record(f.Service, r.Answered-r.Sent)
		record(f.SendLag, r.Began()-r.Scheduled)
	}
}

func groupError(groups map[ErrorKind]*ErrorGroup, r *history.Request, view string) {
	kind, example := ErrorKind{r.Action, view, r.Bot, r.Outcome, r.Cause, r.Status, withoutDigits(r.Reply)}, r.Reply
	if groups[kind] == nil && len(groups) >= maxErrorGroups {
		kind.shape, example = "", "(many different replies)"
	}
	if groups[kind] == nil {
		groups[kind] = &ErrorGroup{ErrorKind: kind, Example: example}
	}
	groups[kind].Count++
}

// withoutDigits makes replies that differ only in an id or a time look the same.
func withoutDigits(reply string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, reply)
}

// Histograms hold microseconds, to three digits, up to ceiling.
const ceiling = 2 * time.Hour

func newHistogram() *hdrhistogram.Histogram { return hdrhistogram.New(1, ceiling.Microseconds(), 3) }

func record(histogram *hdrhistogram.Histogram, d time.Duration) {
	_ = histogram.RecordValue(min(d, ceiling).Microseconds()) // clamped, so in range
}
