package reports

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/klauspost/compress/zstd"
)

// formatOne is a real run of lua-mq through a failover. Never regenerate it: users have folders like it.
const formatOne = "testdata/format-1"

func TestARunOfFormatOneOpensWhole(t *testing.T) {
	stored, err := Open(formatOne)
	must(t, err)
	rechecked, err := Recheck(formatOne)
	must(t, err)
	if stored.Verdict != Fail || stored.Orders.Missing == 0 || stored.Load.Scheduled != 2400 ||
		len(stored.Faults) != 1 {
		t.Errorf("misread: %+v", stored)
	}
	// Two figures were wrong when it was stored: a lag although wins are missing, and a recovery that left out the
	// inject.
	if rechecked.Orders.Lag != nil || *rechecked.Faults[0].Recovery <= *stored.Faults[0].Recovery {
		t.Errorf("rechecked as %+v and %v", rechecked.Orders, rechecked.Faults)
	}
	rechecked.Orders.Lag, rechecked.Faults[0].Recovery = stored.Orders.Lag, stored.Faults[0].Recovery
	for name, pair := range map[string][2]any{
		"verdict": {stored.Verdict, rechecked.Verdict}, "outcomes": {stored.Outcomes, rechecked.Outcomes},
		"latency": {stored.Latency, rechecked.Latency},
		"stock":   {stored.Stock, rechecked.Stock}, "orders": {stored.Orders, rechecked.Orders},
		"faults": {stored.Faults, rechecked.Faults},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("%s: stored %+v, rechecked %+v", name, pair[0], pair[1])
		}
	}
	for i, was := range stored.Invariants {
		if is := rechecked.Invariants[i]; is.ID != was.ID || is.Status != was.Status || is.Count != was.Count {
			t.Errorf("stored %+v, rechecked %+v", was, is)
		}
	}
	for _, format := range Formats() {
		if text := render(t, stored, format); !strings.Contains(text, "redis-master-kill") {
			t.Errorf("%s lacks the fault:\n%.500s", format, text)
		}
	}
	if requests := strings.Count(render(t, stored, "history"),
		`{"type":"request"`); int64(requests) != stored.Load.Scheduled+stored.LateBuyers.Requests {
		t.Errorf("the history has %d requests", requests)
	}
}

func copyOfFormatOne(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(formatOne)))
	return dir
}

func edit(t *testing.T, path string, change func([]byte) []byte) {
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, change(text), 0o600))
}

func TestABadFolderIsNamedForWhatItIs(t *testing.T) {
	half := func(text []byte) []byte { return text[:len(text)/2] }
	for want, c := range map[string]struct {
		open   func(string) (*Report, error)
		file   string
		change func([]byte) []byte // nil removes the file
	}{
		"no such run folder":         {Open, "", nil},
		"history.bin.zst is missing": {Open, "history.bin.zst", nil},
		"scenario.yaml: cannot read": {Recheck, "scenario.yaml", nil},
		"the report is damaged (":    {Open, "report.json", half},
		"has no version": {Open, "report.json", func([]byte) []byte {
			return []byte(`{"verdict":"pass"}`)
		}},
		"audit.json.zst is damaged": {Open, "audit.json.zst", half},
		"history.bin.zst is damaged": {Open, "history.bin.zst", func([]byte) []byte {
			return []byte("not a history")
		}},
		"the newer format version 2": {Open, "report.json", func([]byte) []byte {
			return []byte(`{"load":[],"format_version":2}`)
		}},
		"the newer format version 3": {Recheck, "report.json", func([]byte) []byte {
			return []byte(`{"format_version":3}`)
		}},
		"history.bin.zst has a newer": {Recheck, "history.bin.zst", func([]byte) []byte {
			return zstd.EncodeTo(nil, []byte("seckillctl history 2\n"))
		}},
	} {
		dir := copyOfFormatOne(t)
		if c.change == nil {
			must(t, os.RemoveAll(filepath.Join(dir, c.file)))
		} else {
			edit(t, filepath.Join(dir, c.file), c.change)
		}
		if _, err := c.open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAStoredVerdictDoesNotOutliveItsHistory(t *testing.T) {
	dir := copyOfFormatOne(t)
	edit(t, filepath.Join(dir, "report.json"), func(text []byte) []byte {
		return bytes.Replace(text, []byte(`"fail"`), []byte(`"pass"`), 1)
	})
	edit(t, filepath.Join(dir, "history.bin.zst"), func(text []byte) []byte { return text[:len(text)/6] })
	r, err := Open(dir)
	must(t, err)
	if r.Verdict != Inconclusive || r.Reasons[0] != "the history is incomplete" || r.Load.Scheduled == 0 ||
		r.Load.Scheduled >= 2400 {
		t.Errorf("%s with %d requests: %v", r.Verdict, r.Load.Scheduled, r.Reasons)
	}
	render(t, r, "html")
}

func TestTheLatencyLogHoldsEveryRequestInNanoseconds(t *testing.T) {
	r, err := Recheck(formatOne)
	must(t, err)
	dir := t.TempDir()
	must(t, r.Save(dir))
	file, err := os.Open(filepath.Join(dir, "latency.hlog"))
	must(t, err)
	defer file.Close()
	counts, slowest := map[string]int64{}, int64(0)
	for log := hdrhistogram.NewHistogramLogReader(file); ; {
		interval, err := log.NextIntervalHistogram()
		if interval == nil {
			if err != nil && !errors.Is(err, io.EOF) {
				t.Fatal(err)
			}
			break
		}
		counts[interval.Tag()], slowest = counts[interval.Tag()]+interval.TotalCount(), max(slowest, interval.Max())
	}
	if ratio := float64(slowest) / 1e6 / float64(r.Latency.Max); counts[""] != r.Load.Sent ||
		counts["won"] != r.Outcomes["won"] || ratio < 0.99 || ratio > 1.01 {
		t.Errorf("counts %v and a maximum of %d ns, against %v and %s", counts, slowest, r.Outcomes, r.Latency.Max)
	}
}
