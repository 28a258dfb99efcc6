package runfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

// FormatVersion is the version of report.json and of the run folder around it.
const FormatVersion = 1

// MaxJSONBytes is far more than any report or summary takes.
const MaxJSONBytes = 1 << 30

// Evidence is all that a run is judged from.
type Evidence struct {
	*history.History
	Scenario scenarios.Scenario
	Audit    history.Audit
	Audited  bool   // if not, every part of Audit holds an error
	Checksum string // of the files that it was read from
}

// Evidence reads the history, the scenario and the audit of a run. A run that crashed may have no audit.
func (f Folder) Evidence() (Evidence, error) {
	if err := f.requireOneRun(); err != nil {
		return Evidence{}, err
	}
	e := Evidence{Checksum: f.Checksum()}
	var err error
	if e.History, err = history.Open(f.Path(History)); errors.Is(err, fs.ErrNotExist) {
		return e, input.Errorf(f.Dir, "this run folder is incomplete: %s is missing", History)
	} else if err != nil {
		return e, err
	}
	if e.Scenario, _, err = scenarios.Load(f.Path(Scenario)); err != nil {
		return e, err
	}
	e.Audit, err = history.ReadAudit(f.Path(Audit))
	if e.Audited = err == nil; errors.Is(err, fs.ErrNotExist) {
		const missing = "the run folder holds no audit"
		e.Audit.Orders = &history.Orders{Error: missing}
		e.Audit.Stock = []history.Reading{{Store: "the stock", Error: missing}}
		return e, nil
	}
	return e, err
}

func (f Folder) requireOneRun() error {
	if info, err := os.Stat(f.Dir); err != nil {
		return input.Errorf(f.Dir, "there is no such run folder; make one with `seckillctl run`, or name another")
	} else if !info.IsDir() {
		return input.Errorf(f.Dir, "this is a file; name the run's folder")
	}
	if f.Summary() != "" {
		example := f.Path("RUN")
		if runs := f.Runs(); runs != nil {
			example = runs[0].Dir
		}
		return input.Errorf(f.Dir, "this folder holds several runs; name one of them, as in %s", example)
	}
	var report struct {
		Version int `json:"format_version"`
	}
	if stored, err := input.ReadFile(f.Path(Report), MaxJSONBytes); err == nil {
		_ = json.Unmarshal(stored, &report) // a damaged report does not damage the evidence
	}
	return f.CheckVersion(report.Version)
}

// CheckVersion fails if a file of the folder has a format that only a later release can read.
func (f Folder) CheckVersion(version int) error {
	if version > FormatVersion {
		return fmt.Errorf("%s has the newer format version %d, and this seckillctl reads up to %d; upgrade it",
			f.Dir, version, FormatVersion)
	}
	return nil
}
