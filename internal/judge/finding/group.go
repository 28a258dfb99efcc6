package finding

import (
	"slices"
	"strconv"
)

// Window is the failed trials of one finding, as positions in the list of trials, the likeliest first.
type Window []int

// Windows groups the failed trials. Two belong together if they break the same call, or neighbouring calls of one
// caller, with a symptom in common, or if they have the same explanation.
// Races are grouped only with trials that have the same rival.
func (h *Hunt) Windows() (windows []Window) {
	for i, t := range h.Trials.List {
		if t.Status != Failed {
			continue
		}
		joined := Window{i}
		windows = slices.DeleteFunc(windows, func(w Window) bool {
			belongs := slices.ContainsFunc(w, func(other int) bool {
				return h.areNeighbours(t, h.Trials.List[other]) || h.haveOneCause(t, h.Trials.List[other])
			})
			if belongs {
				joined = append(joined, w...)
			}
			return belongs
		})
		slices.Sort(joined)
		windows = append(windows, joined)
	}
	slices.SortStableFunc(windows, func(a, b Window) int { return h.callsOf(a)[0] - h.callsOf(b)[0] })
	return windows
}

// haveOneCause joins trials that reach one flaw from afar, as all do that make a message come twice.
func (h *Hunt) haveOneCause(a, b Trial) bool {
	cause := func(t Trial) string {
		_, text := h.diagnose(t, t.Call)
		return text
	}
	return cause(a) == cause(b)
}

func (h *Hunt) areNeighbours(a, b Trial) bool {
	first, second := h.Call(min(a.Call, b.Call)), h.Call(max(a.Call, b.Call))
	sameRival := a.Variant == b.Variant || a.Variant.isAnotherBuyer() && b.Variant.isAnotherBuyer()
	bothResend := a.Variant == Resend && b.Variant == Resend
	switch {
	case (a.Kind == Race) != (b.Kind == Race) && !bothResend,
		a.Kind == Race && !sameRival && first.Action == second.Action:
		return false
	case !slices.ContainsFunc(a.Symptoms(), func(symptom string) bool { return slices.Contains(b.Symptoms(), symptom) }):
		return false
	case a.Kind == Race && first.Action != second.Action: // a payment against a cancellation, seen from either side
		return first.Action == Payment && a.Variant != b.Variant && !a.Variant.isAnotherBuyer() && !b.Variant.isAnotherBuyer()
	case a.RivalWaited || b.RivalWaited: // it met the other trial's window by luck
		return true
	case (a.Exited != "" || b.Exited != "") && a.Exited == b.Exited: // one part that cannot lose a connection
		return first.From == second.From && first.To == second.To
	}
	next, found := h.after(first, func(Call) bool { return true })
	return first.ID == second.ID || found && next.ID == second.ID
}

// after returns the first later call of the same caller in the same action that matches.
func (h *Hunt) after(c Call, matches func(Call) bool) (Call, bool) {
	for _, later := range h.Calls[c.ID:] {
		if later.From == c.From && later.Action == c.Action && matches(later) {
			return later, true
		}
	}
	return Call{}, false
}

// upTo is after for the call itself and those before it, the nearest first.
func (h *Hunt) upTo(c Call, matches func(Call) bool) (Call, bool) {
	for _, earlier := range slices.Backward(h.Calls[:c.ID]) {
		if earlier.From == c.From && earlier.Action == c.Action && matches(earlier) {
			return earlier, true
		}
	}
	return Call{}, false
}

// telling returns the trials that show where a window is. One whose rival waited does not, unless there is no other.
func (h *Hunt) telling(w Window) Window {
	if rest := slices.DeleteFunc(slices.Clone(w), func(i int) bool { return h.Trials.List[i].RivalWaited }); len(rest) > 0 {
		return rest
	}
	return w
}

func (h *Hunt) callsOf(w Window) (ids []int) {
	for _, i := range h.telling(w) {
		ids = append(ids, h.Trials.List[i].Call)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// Witness returns the first trial of a window in which the service had all its time to recover.
func (h *Hunt) Witness(w Window) (position int, found bool) {
	w = h.telling(w)
	at := slices.IndexFunc(w, func(i int) bool { return !h.Trials.List[i].CutShort })
	return w[max(at, 0)], at >= 0
}

// Add makes a finding of a window, and returns it for the caller to complete.
func (h *Hunt) Add(w Window) *Finding {
	f := Finding{ID: strconv.Itoa(len(h.Findings) + 1), Calls: h.callsOf(w), Invariants: []string{}, Reproduced: 1, Tries: 1}
	for _, kind := range Kinds {
		if slices.ContainsFunc(w, func(i int) bool { return h.Trials.List[i].Kind == kind }) {
			f.Kinds = append(f.Kinds, kind)
		}
	}
	for _, i := range w {
		h.Trials.List[i].Finding = f.ID
		f.Invariants = append(f.Invariants, h.Trials.List[i].Invariants...)
	}
	slices.Sort(f.Invariants)
	f.Invariants = slices.Compact(f.Invariants)
	witness, _ := h.Witness(w)
	h.explain(&f, h.Trials.List[witness])
	h.Findings = append(h.Findings, f)
	return &h.Findings[len(h.Findings)-1]
}
