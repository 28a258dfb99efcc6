package reports

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/scenarios"
)

// savedRun is a whole run folder, as this release writes it.
func savedRun(t *testing.T) (dir string) {
	dir = copyOfFormatOne(t)
	report, err := Recheck(dir)
	must(t, err)
	must(t, report.Save(dir))
	return dir
}

func reportFiles(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	for _, name := range []string{runfolder.Report, runfolder.HTML, runfolder.JUnit, runfolder.Latency} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		files[name] = string(content)
	}
	return files
}

func TestSavingAnOpenedRunGivesTheSameFiles(t *testing.T) {
	dir := savedRun(t)
	want := reportFiles(t, dir)
	opened, err := Open(dir)
	must(t, err)
	for _, into := range []string{dir, t.TempDir()} {
		must(t, opened.Save(into))
		for name, content := range reportFiles(t, into) {
			if content != want[name] {
				t.Errorf("%s differs in %s", name, into)
			}
		}
	}
}

func TestAnOpenedRunIsNotSavedWithoutItsOwnEvidence(t *testing.T) {
	for want, damage := range map[string]func(runfolder.Folder) error{
		"history.bin.zst is missing": func(f runfolder.Folder) error { return os.Remove(f.Path(runfolder.History)) },
		"has changed":                func(f runfolder.Folder) error { return f.WriteAudit(history.Audit{}) },
	} {
		dir, into := copyOfFormatOne(t), t.TempDir()
		opened, err := Open(dir)
		must(t, err)
		must(t, damage(runfolder.Folder{Dir: dir}))
		if err := opened.Save(into); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if written, _ := os.ReadDir(into); len(written) > 0 {
			t.Errorf("%s: it wrote %v", want, written)
		}
	}
}

func TestAnOpenedRunGetsTheSameRowInAComparison(t *testing.T) {
	dir, c := savedRun(t), new(Comparison)
	for _, open := range []func(string) (*Report, error){Open, Recheck} {
		report, err := open(dir)
		must(t, err)
		must(t, c.Add(report))
	}
	if c.Rows[0].Wins == 0 || !reflect.DeepEqual(c.Rows[0], c.Rows[1]) {
		t.Errorf("got %+v", c.Rows)
	}
}

func newSearch() *Capacity {
	scenario := scenarios.Default()
	scenario.Thresholds = scenarios.Thresholds{P99: limitOf(time.Second), ErrorRate: new(scenarios.Percent(1))}
	return NewCapacity(CapacityQuestion{Scenario: scenario, Instances: 1})
}

func TestTheZeroReportGivesErrors(t *testing.T) {
	var r Report
	_, stepErr := newSearch().Add(100, "step", &r)
	errs := map[string]error{
		"Save": r.Save(t.TempDir()), "RenderBuyer": r.RenderBuyer(io.Discard, "1", "text"),
		"Comparison.Add": new(Comparison).Add(&r), "Capacity.Add": stepErr,
	}
	for _, format := range Formats() {
		errs[format] = r.Render(io.Discard, format)
	}
	for name, err := range errs {
		if (err == nil) != (name == "json") {
			t.Errorf("%s: %v", name, err)
		}
	}
	if r.Compare(&r, 10); r.Verdict != "" || r.ShardDone() {
		t.Errorf("got %+v", r)
	}
}

func TestAnOpenedSearchIsNotChanged(t *testing.T) {
	report, folder, search := judged(t, evidencetest.Passing()), runfolder.Folder{Dir: t.TempDir()}, newSearch()
	_, err := search.Add(10, "step", report)
	must(t, err)
	must(t, search.Save(folder))
	opened, err := OpenCapacity(folder.Dir)
	must(t, err)
	_, err = opened.Add(10, "step", report)
	if opened.Conclude(); err == nil || opened.Status != Unfinished || len(opened.Steps) != 1 {
		t.Errorf("got %+v and the error %v", opened, err)
	}
}
