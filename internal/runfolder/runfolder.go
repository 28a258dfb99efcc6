// Package runfolder lays out the folder that holds one run.
package runfolder

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"seckillctl/internal/history"
	"seckillctl/internal/input"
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

var entries = []string{Report, HTML, JUnit, Latency, Scenario, History, Audit}

const defaultParent = "runs"

// Latest is the link to the newest run that was given no --out.
var Latest = filepath.Join(defaultParent, "latest")

// Folder is one run's folder.
type Folder struct{ Dir string }

// Create makes the folder out or, if that is empty, a new one under runs/. It never takes one that holds a run.
func Create(out, scenarioName string) (Folder, error) {
	if out == "" {
		return createDefault(scenarioName)
	}
	for _, name := range entries {
		if _, err := os.Lstat(filepath.Join(out, name)); err == nil {
			return Folder{}, input.Errorf("--out", "%s already holds %s, and a run is never overwritten; name another folder", out, name)
		}
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return Folder{}, input.Errorf("--out", "%v", err)
	}
	return Folder{out}, nil
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

func createDefault(scenarioName string) (Folder, error) {
	if err := os.MkdirAll(defaultParent, 0o755); err != nil {
		return Folder{}, fmt.Errorf("%w; choose a folder with --out", err)
	}
	base := fmt.Sprintf("%s-%.40s", time.Now().Format("20060102-150405"), unsafeInName.ReplaceAllString(scenarioName, "-"))
	name := base
	for n := 2; ; n++ {
		err := os.Mkdir(filepath.Join(defaultParent, name), 0o755)
		if err == nil {
			break
		}
		if !errors.Is(err, fs.ErrExist) {
			return Folder{}, fmt.Errorf("%w; choose a folder with --out", err)
		}
		name = fmt.Sprintf("%s-%d", base, n)
	}
	folder := Folder{filepath.Join(defaultParent, name)}
	// Renaming a new link over the old one is safe beside another run.
	link := folder.Path("latest")
	if err := os.Symlink(name, link); err != nil {
		return folder, err
	}
	return folder, os.Rename(link, Latest)
}

// Path is the path of an entry.
func (f Folder) Path(name string) string { return filepath.Join(f.Dir, name) }

// Holds reports whether path is an entry of the folder, by whatever name.
func (f Folder) Holds(path string) bool {
	file, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(entries, func(name string) bool {
		entry, err := os.Stat(f.Path(name))
		return err == nil && os.SameFile(file, entry)
	})
}

// Logs is the folder with one log per node.
func (f Folder) Logs() string { return f.Path(logs) }

// Begin stores the resolved scenario and starts the history. onError is told if the history cannot be written.
func (f Folder) Begin(scenario scenarios.Scenario, onError func(error)) (*history.Writer, error) {
	file, err := os.OpenFile(f.Path(History), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return nil, cannotWrite(err)
	}
	resolved, err := scenario.YAML()
	if err = errors.Join(err, os.MkdirAll(f.Logs(), 0o755), os.WriteFile(f.Path(Scenario), resolved, 0o644)); err != nil {
		return nil, cannotWrite(errors.Join(err, file.Close()))
	}
	return history.NewWriter(file, onError)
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
