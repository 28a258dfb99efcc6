package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

// evidence is all that a report is made from.
type evidence struct {
	*history.History
	scenario scenarios.Scenario
	audit    history.Audit
	audited  bool

	checksum string
}

// Open reads the report that a run stored. If the run crashed before writing one, or its evidence is no longer that
// that was judged, it is checked from what there is. A report that contradicts its own verdict is refused.
func Open(dir string) (*Report, error) {
	report, err := readStored(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Recheck(dir)
	} else if err != nil {
		return nil, err
	}
	if now := (runfolder.Folder{Dir: dir}).Checksum(); now != "" && now != report.Run.Checksum {
		return Recheck(dir)
	}
	if err := report.contradiction(); err != nil {
		return nil, input.Errorf(runfolder.Folder{Dir: dir}.Path(runfolder.Report),
			"the report was edited or is damaged: %v; `report --recheck` makes it anew from the history", err)
	}
	report.evidence = func() (evidence, error) { return gather(dir) }
	return report, nil
}

// Recheck judges a run anew from its history and audit. It changes nothing in the folder.
func Recheck(dir string) (*Report, error) {
	e, err := gather(dir)
	if err != nil {
		return nil, err
	}
	return build(e)
}

// Reaudit is Recheck against a new audit, which read makes from the run's scenario and id.
func Reaudit(dir string, read func(scenarios.Scenario, string) (history.Audit, error)) (*Report, error) {
	e, err := gather(dir)
	if err != nil {
		return nil, err
	}
	if e.Shard != nil {
		return nil, refuseShard(dir, e.Shard)
	}
	now, err := read(e.scenario, e.Run.ID)
	if err != nil {
		return nil, err
	}
	return rejudge(e, now, runfolder.Folder{Dir: dir}.Later())
}

// rejudge holds a run to a new audit, unless that is of another sale.
func rejudge(run evidence, now history.Audit, later []runfolder.Folder) (*Report, error) {
	if run.audited {
		now.MarkDropped(run.audit)
		now.RememberCancellations(run.audit)
	}
	if !run.Clock.Start.IsZero() {
		now.At = run.Clock.Now()
	}
	again := run
	again.audit, again.audited = now, true
	report, err := build(again)
	if err != nil {
		return nil, err
	}
	cause := secondLook{run, now, report, later}.otherSale()
	if cause == "" {
		return report, nil
	}
	// The run's own audit is then the last that is known of its sale, and what that proved still stands.
	doubted := *run.History
	doubted.Doubts = append([]string{"the stores seem to hold another sale: " + cause +
		"; only the run's own audit is shown, so audit the run that used them last, or rehearse again"}, run.Doubts...)
	run.History = &doubted
	return build(run)
}

func readStored(dir string) (*Report, error) {
	path := runfolder.Folder{Dir: dir}.Path(runfolder.Report)
	stored, err := input.ReadFile(path, maxStoredBytes)
	if err != nil {
		return nil, err
	}
	var report Report
	err = json.Unmarshal(stored, &report) // fills the version even if a later format's other fields do not fit
	switch known := report.Verdict == Pass || report.Verdict == Fail || report.Verdict == Inconclusive; {
	case report.FormatVersion > FormatVersion:
		return nil, newerFormat{dir, report.FormatVersion}
	case err != nil:
		return nil, input.Errorf(path, "the report is damaged (%v); `report --recheck` makes it anew from the history", err)
	case report.FormatVersion < 1 || !known || len(report.Reasons) == 0:
		return nil, input.Errorf(path, "the report is damaged: it lacks its version or verdict; `report --recheck` makes it anew from the history")
	}
	return &report, nil
}

type newerFormat struct {
	dir     string
	version int
}

func (n newerFormat) Error() string {
	return fmt.Sprintf("%s has the newer format version %d, and this seckillctl reads up to %d; upgrade it", n.dir, n.version, FormatVersion)
}

func gather(dir string) (evidence, error) {
	folder := runfolder.Folder{Dir: dir}
	if info, err := os.Stat(dir); err != nil {
		return evidence{}, input.Errorf(dir, "there is no such run folder; make one with `seckillctl run`, or name another")
	} else if !info.IsDir() {
		return evidence{}, input.Errorf(dir, "this is a file; name the run's folder")
	}
	if folder.Summary() != "" {
		example := folder.Path("RUN")
		if runs := folder.Runs(); runs != nil {
			example = runs[0].Dir
		}
		return evidence{}, input.Errorf(dir, "this folder holds several runs; name one of them, as in %s", example)
	}
	if _, err := readStored(dir); errors.As(err, new(newerFormat)) {
		return evidence{}, err
	}
	var e evidence
	e.checksum = folder.Checksum()
	var err error
	if e.History, err = history.Open(folder.Path(runfolder.History)); errors.Is(err, fs.ErrNotExist) {
		return e, input.Errorf(dir, "this is not a whole run folder: %s is missing", runfolder.History)
	} else if err != nil {
		return e, err
	}
	if e.scenario, _, err = scenarios.Load(folder.Path(runfolder.Scenario)); err != nil {
		return e, err
	}
	e.audit, err = history.ReadAudit(folder.Path(runfolder.Audit))
	if e.audited = err == nil; errors.Is(err, fs.ErrNotExist) {
		const lacking = "the run folder holds no audit"
		e.audit, err = history.Audit{Orders: &history.Orders{Error: lacking}, Stock: []history.Reading{{Store: "the stock", Error: lacking}}}, nil
	}
	return e, err
}
