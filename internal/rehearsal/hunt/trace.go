package hunt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/judge/finding"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/proxy"
	"seckillctl/internal/service/settle"
)

// idleFor is how long the service is watched with no buyer. A rarer job is left out because it is not in both traces.
const idleFor = 1200 * time.Millisecond

var effects = map[proxy.Effect]finding.Effect{
	proxy.Reads: finding.Reads, proxy.Writes: finding.Writes, proxy.Commits: finding.Commits,
	proxy.RollsBack: finding.RollsBack, proxy.Publishes: finding.Publishes, proxy.Receives: finding.Receives,
	proxy.Acknowledges: finding.Acknowledges, proxy.Rejects: finding.Rejects, proxy.Confirms: finding.Confirms,
}

func (r *run) learnHabits(ctx context.Context) {
	idle := r.watch.learn(func() { wait.Sleep(ctx, idleFor) })
	probes := r.watch.learn(func() { settle.Audit(ctx, r.target) })
	r.watch.locked(func() { r.watch.idle, r.watch.probes = idle, probes })
	for signature, usual := range idle {
		if usual == always {
			r.report.Background = append(r.report.Background,
				fmt.Sprintf("%s to %s: %s", signature.From, signature.To, signature.Statement))
		}
	}
	r.report.Background = slices.Compact(slices.Sorted(slices.Values(r.report.Background)))
}

// trace runs an action in two controls, and adds the calls that both have made. It returns a doubt if one fails.
func (h *Hunt) trace(ctx context.Context, action finding.Action) (doubt string, _ error) {
	var traces [][]finding.Call
	// A third control tells a call that is never the same from two rare jobs that happened to run.
	for len(traces) < 2 || len(traces) == 2 && h.varying(traces) != nil {
		control := &run{action: action}
		result, err := h.rehearse(ctx, control)
		if errors.Is(err, errUnclean) {
			result = finding.Result{Note: err.Error(), Folder: result.Folder}
		} else if err != nil {
			return "", err
		}
		if result.Status == finding.Passed && !finding.IsSuccess(result.Told) {
			result.Status, result.Note = finding.Inconclusive, "its outcome was "+result.Told
		}
		if result.Status != finding.Passed {
			doubt = fmt.Sprintf("a %s failed although nothing was broken (see %s): %s; check that setup puts "+
				"$SECKILL_STOCK units on sale, and try the target file with doctor --setup --try",
				action, result.Folder, strings.Join(append(result.Evidence, result.Note), "; "))
			if file := h.plan.File; file != nil && file.Sessions > 1 {
				doubt += "; " + invariant.RemoveSessions
			}
			return doubt, nil
		}
		traces = append(traces, control.traced())
	}
	for _, call := range h.worthTrying(traces[0]) {
		at := slices.IndexFunc(traces[1], func(other finding.Call) bool { return isSame(call, other) })
		if at >= 0 {
			call.ID, call.Background = len(h.report.Calls)+1, call.Background || traces[1][at].Background
			h.report.Calls = append(h.report.Calls, call)
		}
	}
	for _, c := range slices.Concat(h.unshared(traces[0], traces), h.unshared(traces[1], traces)) {
		h.noteOccasional(c)
	}
	if varying := h.varying(traces); varying != nil && h.replay == nil {
		h.report.Doubts = append(h.report.Doubts, fmt.Sprintf("the %s on %s differs from one %s to the next, so it "+
			"cannot be tried; keep values out of scripts and table names, and run one worker of each kind",
			varying[0].Command, varying[0].To, action))
	}
	return "", nil
}

func (h *Hunt) noteOccasional(c finding.Call) {
	h.notCovered("this call from %s to %s is not tried, since not every %s makes it: %s", c.From, c.To, c.Action, c.Statement)
}

// dropChanceReads treats a call that both traces had only by chance like one that a trace lacked. That happens when
// two timers read the same rows, since the controls meet the timers at about the same moment.
func (h *Hunt) dropChanceReads() {
	h.report.Trials.List = slices.DeleteFunc(h.report.Trials.List, func(t finding.Trial) bool {
		c := h.report.Call(t.Call)
		byChance := t.Note == neverCame && c.Background && c.Effect == finding.Reads && c.Occurrence > 1
		if byChance {
			h.noteOccasional(c)
		}
		return byChance
	})
}

// unshared returns the calls of a trace that are worth trying, and that one of the first two traces lacks.
func (h *Hunt) unshared(trace []finding.Call, traces [][]finding.Call) []finding.Call {
	return slices.DeleteFunc(h.worthTrying(trace), func(c finding.Call) bool {
		same := func(other finding.Call) bool { return isSame(c, other) }
		return slices.ContainsFunc(traces[0], same) && slices.ContainsFunc(traces[1], same)
	})
}

// varying returns the commands that every trace has, but not with the same caller or the same statement.
func (h *Hunt) varying(traces [][]finding.Call) (calls []finding.Call) {
	for _, c := range h.unshared(traces[0], traces) {
		alike := func(other finding.Call) bool { return other.To == c.To && other.Command == c.Command }
		lacksIt := func(trace []finding.Call) bool { return !slices.ContainsFunc(h.unshared(trace, traces), alike) }
		if !slices.ContainsFunc(traces[1:], lacksIt) {
			calls = append(calls, c)
		}
	}
	return calls
}

// worthTrying leaves out what a background job only reads after its last change, which is how a timer's work looks,
// and the later turns of a loop.
func (h *Hunt) worthTrying(calls []finding.Call) (kept []finding.Call) {
	const mostTurns = 3
	changesLater := map[string]bool{}
	for _, c := range slices.Backward(calls) {
		changesLater[c.From] = changesLater[c.From] || c.Effect != finding.Reads
		switch {
		case c.Background && !changesLater[c.From]:
		case c.Occurrence > mostTurns:
			h.notCovered("only the first %d of these calls from %s to %s are tried: %s", mostTurns, c.From, c.To, c.Statement)
		default:
			kept = append(kept, c)
		}
	}
	slices.Reverse(kept)
	return kept
}

func isSame(a, b finding.Call) bool {
	return a.Action == b.Action && a.Signature == b.Signature && a.Occurrence == b.Occurrence
}

func (r *run) traced() (calls []finding.Call) {
	occurrences, consumers := map[finding.Signature]int{}, map[string]bool{}
	for _, s := range r.seen {
		occurrences[s.Signature]++
		awaited := s.call.Effect == proxy.Receives || r.watch.idle[s.Signature] == polls
		consumers[s.From] = consumers[s.From] || awaited
		calls = append(calls, finding.Call{
			Action: r.action, Signature: s.Signature, Occurrence: occurrences[s.Signature],
			Command: s.call.Command, Effect: effects[s.call.Effect], NoReply: s.call.Form == proxy.Told, Awaited: awaited,
			Background: consumers[s.From] || r.isWorker[s.From] || s.call.Form != proxy.Told && s.ended.After(r.answeredAt),
		})
	}
	return calls
}

func (h *Hunt) callsOf(action finding.Action) []finding.Call {
	return slices.DeleteFunc(slices.Clone(h.report.Calls), func(c finding.Call) bool { return c.Action != action })
}

func countOf(signature finding.Signature, seen []sighting) (count int) {
	for _, s := range seen {
		if s.Signature == signature {
			count++
		}
	}
	return count
}

// isComplete reports whether all of the usual calls have been seen.
func isComplete(usual []finding.Call, seen []sighting) bool {
	return len(usual) > 0 &&
		!slices.ContainsFunc(usual, func(c finding.Call) bool { return countOf(c.Signature, seen) < c.Occurrence })
}

// repeated returns the ids of the usual calls that have been seen more often than usual.
func repeated(usual []finding.Call, seen []sighting) (ids []int) {
	most := map[finding.Signature]int{}
	for _, c := range usual {
		most[c.Signature] = c.Occurrence
	}
	for _, c := range usual {
		if countOf(c.Signature, seen) > most[c.Signature] {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
