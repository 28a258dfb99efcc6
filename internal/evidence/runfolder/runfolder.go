// Package runfolder lays out the folder that holds one run.
package runfolder

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

// The entries of a run folder.
const (
	Report   = "report.json"
	HTML     = "report.html"
	JUnit    = "junit.xml"
	Latency  = "latency.hlog"
	Scenario = "scenario.yaml"
	History  = "history.bin.zst"
	Audit    = "audit.json.zst"
	logs     = "logs"
)

var entries = []string{
	Report, HTML, JUnit, Latency, Scenario, History, Audit,
	Comparison, ComparisonHTML, ComparisonMarkdown, Capacity, CapacityHTML, CapacityMarkdown, Hunt,
}

// DefaultParent holds the runs that were given no --out.
const DefaultParent = "runs"

// Folder is one run's folder.
type Folder struct{ Dir string }

// Create makes the folder out or, if that is empty, a new one under runs/. It never takes one that holds a run,
// or that holds one under any of the names inside.
func Create(out, scenarioName string, inside ...string) (Folder, error) {
	if out == "" {
		return createDefault(scenarioName)
	}
	for _, name := range append([]string{"."}, inside...) {
		if err := requireVacant(filepath.Join(out, name)); err != nil {
			return Folder{}, err
		}
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return Folder{}, input.Errorf("--out", "%v", err)
	}
	return Folder{out}, nil
}

func requireVacant(dir string) error {
	for _, name := range entries {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return input.Errorf("--out", "%s already holds %s, and a run is never overwritten; name another folder",
				dir, name)
		}
	}
	return nil
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

func createDefault(scenarioName string) (Folder, error) {
	if err := os.MkdirAll(DefaultParent, 0o755); err != nil {
		return Folder{}, fmt.Errorf("%w; choose a folder with --out", err)
	}
	base := fmt.Sprintf("%s-%.40s",
		time.Now().Format("20060102-150405"), unsafeInName.ReplaceAllString(scenarioName, "-"))
	name := base
	for n := 2; ; n++ {
		err := os.Mkdir(filepath.Join(DefaultParent, name), 0o755)
		if err == nil {
			break
		}
		if !errors.Is(err, fs.ErrExist) {
			return Folder{}, fmt.Errorf("%w; choose a folder with --out", err)
		}
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return Folder{filepath.Join(DefaultParent, name)}, pointLatestAt(name)
}

// Path is the path of an entry.
func (f Folder) Path(name string) string { return filepath.Join(f.Dir, name) }

// Holds reports whether path is an entry of the folder or of one of its runs, by whatever name.
func (f Folder) Holds(path string) bool {
	if slices.ContainsFunc(f.Runs(), func(run Folder) bool { return run.Holds(path) }) {
		return true
	}
	return slices.ContainsFunc(entries, func(name string) bool { return sameFile(path, f.Path(name)) })
}

// Checksum changes if the history or the audit does.
// It is empty if neither is there, as where only the report was kept.
func (f Folder) Checksum() (sums string) {
	for _, name := range []string{History, Audit} {
		if file, err := os.Open(f.Path(name)); err == nil {
			sum := crc32.NewIEEE()
			_, _ = io.Copy(sum, file) // what cannot be read gives another sum
			_ = file.Close()
			sums += hex.EncodeToString(sum.Sum(nil))
		}
	}
	return sums
}

// Logs is the folder with one log per node.
func (f Folder) Logs() string { return f.Path(logs) }

// Begin stores the resolved scenario and starts the history. onError is told if the history cannot be written.
func (f Folder) Begin(scenario scenarios.Scenario, onError func(error)) (*history.Writer, error) {
	file, err := os.OpenFile(f.Path(History), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return nil, cannotWrite(err)
	}
	if err := errors.Join(f.WriteScenario(scenario), os.MkdirAll(f.Logs(), 0o755)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return history.NewWriter(file, onError)
}

// WriteScenario stores the scenario that repeats the run.
func (f Folder) WriteScenario(scenario scenarios.Scenario) error {
	return f.Write(Scenario, func(w io.Writer) error {
		resolved, err := scenario.YAML()
		if err == nil {
			_, err = w.Write(resolved)
		}
		return err
	})
}

// WriteAudit stores the final audit.
func (f Folder) WriteAudit(audit history.Audit) error {
	return f.Write(Audit, func(w io.Writer) error { return history.WriteAudit(w, audit) })
}

// Write stores an entry whole or not at all, so that a full disk leaves no half of a report.
func (f Folder) Write(name string, write func(io.Writer) error) error {
	partial := f.Path(name + ".partial")
	file, err := os.Create(partial)
	if err != nil {
		return cannotWrite(err)
	}
	buffered := bufio.NewWriter(file)
	if err = cmp.Or(write(buffered), buffered.Flush(), file.Close()); err == nil {
		err = os.Rename(partial, f.Path(name))
	}
	if err != nil {
		_ = os.Remove(partial)
		return cannotWrite(err)
	}
	return nil
}

func cannotWrite(err error) error {
	return fmt.Errorf("cannot write the run folder: %w; free some space or choose another --out", err)
}
