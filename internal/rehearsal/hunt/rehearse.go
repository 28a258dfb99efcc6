package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge"
	"seckillctl/internal/judge/finding"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/rehearsal"
	"seckillctl/reports"
)

const neverCame = "its call never came"

// rehearse makes one run on a clean sale. If setup alone does not give one, it restarts the service from then on.
func (h *Hunt) rehearse(ctx context.Context, r *run) (finding.Result, error) {
	again := &run{action: r.action, trial: r.trial, call: r.call, hurry: r.hurry}
	result, err := h.perform(ctx, r)
	if !h.restartsAlways && h.runs > 1 && (errors.Is(err, errUnclean) || errors.Is(err, rehearsal.ErrNotFresh)) {
		h.restartsAlways = true
		result, err = h.perform(ctx, again)
		r.seen, r.answeredAt = again.seen, again.answeredAt
	}
	return result, err
}

func (h *Hunt) perform(ctx context.Context, r *run) (result finding.Result, _ error) {
	if h.runs > 0 && (h.restartsAlways || h.isSuspect) {
		h.system.RestartNext()
	}
	r.Hunt, h.runs, h.isSuspect = h, h.runs+1, true
	began, name := time.Now(), filepath.Join(runfolder.Trials, fmt.Sprintf("%03d", h.runs))
	p := h.plan.Plan
	p.Folder, p.Progress, p.EvidenceOnly = runfolder.Folder{Dir: h.folder.Path(name)}, io.Discard, true
	p.Scenario.About, p.Repeat = "a "+string(r.action)+" in which nothing is broken", h.report.Repeat
	if h.runs == 1 {
		p.Progress = h.plan.Progress // the first start can be slow
	}
	if err := os.MkdirAll(p.Folder.Dir, 0o755); err != nil {
		return result, err
	}
	if r.trial != nil {
		p.Scenario.About, p.Repeat = h.report.Describe(*r.trial), h.command("--replay", p.Folder.Dir)
		again := replay{runfolder.FormatVersion, r.call, r.trial.Kind, r.trial.Variant, r.trial.HoldsCall}
		if err := writeReplay(p.Folder, again); err != nil {
			return result, err
		}
	}
	report, err := rehearsal.Perform(ctx, h.system, p, r.steps)
	if err = cmp.Or(context.Cause(ctx), err); err == nil {
		result = r.result(report)
	}
	result.Folder, result.Seconds, h.isSuspect = name, time.Since(began).Seconds(), result.Status != finding.Passed
	return result, err
}

// result takes the invariants from the report, which was made from the stored evidence.
func (r *run) result(report *reports.Report) finding.Result {
	result := finding.Result{Told: r.told[0](), Stuck: r.outcome.stuck, CutShort: r.outcome.cutShort}
	if r.told[1] != nil {
		result.RivalTold = r.told[1]()
	}
	doubt := r.outcome.waiting
	for _, checked := range report.Invariants {
		switch invariant.Status(checked.Status) {
		case invariant.Held, invariant.Skipped:
		case invariant.Violated:
			result.Invariants, result.Evidence = append(result.Invariants, checked.ID), append(result.Evidence, evidenceOf(checked))
		default:
			doubt = cmp.Or(doubt, checked.ID+" could not be checked: "+checked.Note)
		}
	}
	for _, exit := range report.Exits {
		if !exit.Restarted && result.Exited == "" {
			said := fmt.Sprintf("%s has ended (%s)", exit.Part, exit.How)
			if len(exit.Log) > 0 {
				said += fmt.Sprintf(", and its log ends with %q", exit.Log[len(exit.Log)-1])
			}
			result.Exited, result.Evidence = exit.Part, slices.Insert(result.Evidence, 0, said)
		}
	}
	if r.outcome.stuck && r.trial != nil {
		doubt = cmp.Or(doubt, "a message stayed unacknowledged, so it may yet come again; raise --settle if it does")
	}
	if result.RivalTold == history.NotSent.String() {
		doubt = cmp.Or(doubt, "the second request could not be sent")
	}
	if r.failure != nil {
		doubt, _, _ = strings.Cut(r.failure.Error(), "\n")
	}
	if doubts := r.sale.History.SoFar().Doubts; doubts != nil {
		doubt = cmp.Or(doubt, doubts[0])
	}
	switch {
	case r.trial != nil && !r.sprung:
		return finding.Result{Status: finding.NotRun, Note: neverCame}
	case result.Symptoms() != nil:
		result.Status = finding.Failed
		if r.trial != nil {
			result.Repeated, result.RivalWaited = repeated(r.callsOf(r.action), r.seen), r.rivalWaited.Load()
		}
	case doubt != "":
		result.Status, result.Note = finding.Inconclusive, doubt
	default:
		result.Status = finding.Passed
	}
	if r.answeredInHold.Load() && !r.call.Background && !finding.IsSuccess(result.Told) && result.Note == "" {
		result.Note = r.call.From + " stopped waiting during the hold, so for it the reply was lost"
	}
	return result
}

// evidenceOf says what the stores hold.
func evidenceOf(violated judge.Invariant) string {
	if violated.ID == "counts-reconcile" && len(violated.Examples) > 0 {
		return "the stock is wrong (" + violated.Examples[0].Detail + ")"
	}
	if len(violated.Examples) > 0 && strings.HasPrefix(violated.Examples[0].Detail, "this buyer ") {
		return "a" + strings.TrimPrefix(violated.Examples[0].Detail, "this")
	}
	return strings.Replace(violated.Note, "found ", "the stores hold ", 1)
}
