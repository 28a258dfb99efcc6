// Package hunt finds the call at which a service goes wrong. It watches one purchase through the proxies, and then
// breaks each of its calls in turn, in a tiny rehearsal of its own.
package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/finding"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/internal/service"
	"seckillctl/reports"
)

// tries is how often the trial of a finding is run.
const tries = 3

var errBudget = errors.New("the budget was used up; raise --budget, or choose fewer kinds with --only")

// Hunt is a hunt whose input has been checked.
type Hunt struct {
	options Options
	plan    plan.Plan
	replay  *replay // nil for a whole hunt

	system      service.Dissected
	watch       *watch
	folder      runfolder.Folder
	report      *finding.Hunt
	actions     []finding.Action
	seesCharges bool // the orders have a charges column
	// killable says which parts can have crash trials.
	killable map[string]bool
	isWorker map[string]bool
	bypassed string   // says which stores the controls so far have not reached through their proxies
	unused   []string // the same for each part that has not used an address, although others have

	runs           int
	isSuspect      bool // the last run may have left the service in a bad state
	restartsAlways bool
}

// Run always stores and returns what it has found. An error says why the hunt could not go on. An interrupt is none.
func (h *Hunt) Run(ctx context.Context, folder runfolder.Folder) (*reports.Hunt, error) {
	began := time.Now()
	h.folder, h.system = folder, h.plan.System().(service.Dissected)
	h.report = &finding.Hunt{
		FormatVersion: runfolder.FormatVersion, Repeat: h.repeatCommand(),
		Subject: cmp.Or(h.plan.Options.Target.Path, h.plan.Scenario.Stack.Strategy),
		Calls:   []finding.Call{}, Findings: []finding.Finding{}, NotCovered: []string{},
	}
	h.noteWhatIsLeftOut()
	h.system.Observe(h.watch.observerOf)
	inTime, cancel := context.WithTimeoutCause(ctx, h.options.Budget, errBudget)
	defer cancel()
	failure := h.search(inTime)
	failure = cmp.Or(failure, h.confirm(inTime))
	failure = cmp.Or(h.makeFindings(inTime, failure == nil), failure)
	h.system.Close()
	switch {
	case failure == nil:
	case ctx.Err() != nil:
		h.report.Doubts, failure = append(h.report.Doubts, "the hunt was interrupted"), nil
	case errors.Is(failure, errBudget):
		h.report.Doubts, failure = append(h.report.Doubts, errBudget.Error()), nil
	default:
		cause, _, _ := strings.Cut(failure.Error(), "\n")
		h.report.Doubts = append(h.report.Doubts, "the hunt stopped early: "+cause)
	}
	h.watch.locked(func() {
		h.report.NotCovered = append(h.report.NotCovered, slices.Sorted(maps.Keys(h.watch.unreadable))...)
	})
	h.report.Seconds = time.Since(began).Seconds()
	h.report.Conclude()
	found := (*reports.Hunt)(h.report)
	return found, errors.Join(failure, found.Save(folder))
}

func (h *Hunt) say(format string, args ...any) { fmt.Fprintf(h.plan.Progress, format+"\n", args...) }

// search traces the actions, and runs every trial once.
func (h *Hunt) search(ctx context.Context) error {
	// The first control shows which further actions there are.
	for i := 0; i == 0 || i < len(h.actions); i++ {
		action := finding.Purchase
		if i > 0 {
			action = h.actions[i]
		}
		if i > 0 && h.replay != nil && action != h.replay.Call.Action {
			continue
		}
		doubt, err := h.trace(ctx, action)
		if count := len(h.callsOf(action)); err == nil && doubt == "" && count == 0 {
			doubt = fmt.Sprintf("no call of a %s was seen; check that the service reaches its stores through the proxies", action)
		} else if err == nil && doubt == "" {
			h.say("A %s makes %d calls.", action, count)
		}
		if doubt != "" {
			h.report.Doubts = append(h.report.Doubts, doubt)
		}
		if err != nil || doubt != "" && i == 0 {
			return err
		}
	}
	if h.bypassed != "" && h.replay == nil {
		h.report.Doubts = append(h.report.Doubts, h.bypassed)
	}
	h.report.NotCovered = append(h.report.NotCovered, h.unused...)
	trials := &h.report.Trials.List
	if *trials = h.planTrials(); h.replay != nil {
		var doubt string
		if *trials, doubt = h.replay.among(h.report, *trials); doubt != "" {
			h.report.Doubts = append(h.report.Doubts, doubt)
		}
	}
	for i := range *trials {
		t := &(*trials)[i]
		if err := h.try(ctx, t, true); err != nil {
			return err
		}
		h.say("%3d/%d  %-12s %s", i+1, len(*trials), t.Status, h.report.Describe(*t))
	}
	h.dropChanceReads()
	return nil
}

// try runs a trial, and stores the result in it. A call that does not come gets a second chance, since a service that
// batches its work does not make every call for every buyer.
func (h *Hunt) try(ctx context.Context, t *finding.Trial, hurry bool) error {
	call := h.report.Call(t.Call)
	for range 2 {
		result, err := h.rehearse(ctx, &run{action: call.Action, trial: t, call: call, hurry: hurry})
		if errors.Is(err, errUnclean) {
			result.Status, result.Note = finding.NotRun, "before it, "+err.Error()
		} else if err != nil {
			return err
		}
		if t.Result = result; result.Status != finding.NotRun {
			break
		}
	}
	return nil
}

// isKnown reports whether a trial of the same caller has shown these symptoms for as long as the service is given.
func (h *Hunt) isKnown(t finding.Trial, symptoms []string) bool {
	return slices.ContainsFunc(h.report.Trials.List, func(earlier finding.Trial) bool {
		return earlier.Status == finding.Failed && !earlier.CutShort && slices.Equal(earlier.Symptoms(), symptoms) &&
			h.report.Call(earlier.Call).From == h.report.Call(t.Call).From
	})
}

// confirm gives the service all its time in at least one trial of each window, so that no finding rests on a guess.
func (h *Hunt) confirm(ctx context.Context) error {
	for {
		windows := h.report.Windows()
		at := slices.IndexFunc(windows, func(w finding.Window) bool {
			_, found := h.report.Witness(w)
			return !found
		})
		if at < 0 {
			return nil
		}
		witness, _ := h.report.Witness(windows[at])
		t := &h.report.Trials.List[witness]
		h.say("Waiting longer in this trial: %s.", h.report.Describe(*t))
		if err := h.try(ctx, t, false); err != nil {
			t.Status, t.Note = finding.Inconclusive, "it failed, but the service did not get its time to recover"
			return cmp.Or(err, h.confirm(ctx))
		}
	}
}

// makeFindings stores a run folder for each finding and, if the hunt can go on, repeats its trial.
func (h *Hunt) makeFindings(ctx context.Context, goOn bool) (failure error) {
	for _, window := range h.report.Windows() {
		at, _ := h.report.Witness(window)
		witness, f := h.report.Trials.List[at], h.report.Add(window)
		dir := h.folder.Path(filepath.Join(runfolder.Findings, f.ID))
		f.Replay = h.command("--replay", dir)
		failure = cmp.Or(failure, keep(h.folder.Path(witness.Folder), dir))
		for goOn && failure == nil && h.replay == nil && f.Tries < tries {
			again := witness
			if failure = h.try(ctx, &again, true); failure == nil {
				if f.Tries++; again.Status == finding.Failed {
					f.Reproduced++
				}
			}
		}
	}
	return failure
}

// keep copies a trial's run folder, and renders its reports.
func keep(trial, dir string) error {
	if err := os.CopyFS(dir, os.DirFS(trial)); err != nil {
		return err
	}
	report, err := reports.Recheck(dir)
	if err != nil {
		return err
	}
	return report.Save(dir)
}
