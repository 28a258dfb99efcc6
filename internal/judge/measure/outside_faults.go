package measure

import (
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

// Grace is how long after the target was ready errors are still put down to a fault: clients take time to reconnect.
const Grace = 2 * time.Second

// faultWindow is the time in which errors are expected because of a fault. It lasts until to, which is no sooner than
// the end of the grace, and no sooner than the end of the recovery that the scenario allows.
type faultWindow struct{ from, graceEnd, to time.Duration }

type faultWindows []faultWindow

func newFaultWindows(faults []history.Fault, recovery *scenarios.Duration) (windows faultWindows) {
	for _, f := range faults {
		w := faultWindow{f.Start, f.Ready + Grace, f.Ready + Grace}
		if recovery != nil {
			w.to = max(w.to, f.Start+recovery.Std())
		}
		windows = append(windows, w)
	}
	return windows
}

// cover reports a request that was waiting to be sent or answered at some time in a window.
func (windows faultWindows) cover(r *history.Request) bool {
	return slices.ContainsFunc(windows, func(w faultWindow) bool {
		return max(r.Sent, r.Answered) >= w.from && r.Scheduled <= w.to
	})
}

// coverInGrace is cover without the time that the recovery threshold allows. That threshold watches only the buys, so
// it says nothing of whether other requests recovered.
func (windows faultWindows) coverInGrace(r *history.Request) bool {
	return slices.ContainsFunc(windows, func(w faultWindow) bool {
		return max(r.Sent, r.Answered) >= w.from && r.Scheduled <= w.graceEnd
	})
}

// precede reports a request that was scheduled after the last of at least one window.
func (windows faultWindows) precede(r *history.Request) bool {
	return len(windows) > 0 && !slices.ContainsFunc(windows, func(w faultWindow) bool { return r.Scheduled <= w.to })
}

// OutsideFaults counts requests outside every fault's window. In a run with no faults that is all of them.
type OutsideFaults struct{ Requests, Errors, Throttled int64 }

func (u *OutsideFaults) add(r *history.Request) {
	if u.Requests++; r.Outcome.IsError() {
		u.Errors++
	} else if r.Outcome == history.Throttled {
		u.Throttled++
	}
}

func (u *OutsideFaults) merge(other OutsideFaults) {
	u.Requests, u.Errors, u.Throttled = u.Requests+other.Requests, u.Errors+other.Errors, u.Throttled+other.Throttled
}

// MostFailed reports that over half were errors.
func (u OutsideFaults) MostFailed() bool { return 2*u.Errors > u.Requests }

func (f *Figures) addOutsideFaults(r *history.Request, windows faultWindows) {
	switch {
	case r.Late || r.Repeat || windows.coverInGrace(r):
	case r.Action == history.View && !r.Bot:
		f.Routes[r.View].OutsideFaults.add(r)
	case windows.cover(r):
	case r.Action == history.Buy && r.Bot:
		f.Crowds.Bots.OutsideFaults.add(r)
	case r.Action == history.Buy && r.Stage < len(f.Stages):
		if f.Stages[r.Stage].OutsideFaults.add(r); windows.precede(r) {
			f.AfterFaults.add(r)
		}
	}
}
