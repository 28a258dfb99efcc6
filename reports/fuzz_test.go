package reports

import (
	"io"
	"os"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
)

// FuzzHistory changes a history beneath its checksum. It may be refused, and must never bring the report down.
func FuzzHistory(f *testing.F) {
	must := func(t testing.TB, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	run, folder := evidencetest.Passing(), runfolder.Folder{Dir: f.TempDir()}
	run.Audit.Orders.Rows = run.Audit.Orders.Rows[:3]
	fault := run.Inject(time.Second)
	writer, err := folder.Begin(run.Scenario, func(error) {})
	must(f, err)
	for _, event := range []history.Event{
		{Run: &run.Run}, {Roster: &run.Roster}, {Clock: &run.Clock}, {Sample: &run.Samples[0]}, {Fault: fault},
		{Generator: run.Generator}, {Late: run.Late},
	} {
		writer.Note(event)
	}
	for _, n := range []int{0, 1, 2, 3, 50, 99} {
		writer.Lane(0).Add(&run.Made[n])
	}
	must(f, writer.Close())
	must(f, folder.WriteAudit(run.Audit))

	packer, _ := zstd.NewWriter(nil)
	unpacker, _ := zstd.NewReader(nil)
	defer unpacker.Close()
	stored, err := os.ReadFile(folder.Path(runfolder.History))
	must(f, err)
	plain, err := unpacker.DecodeAll(stored, nil)
	must(f, err)
	f.Add(plain)

	f.Fuzz(func(t *testing.T, plain []byte) {
		must(t, os.WriteFile(folder.Path(runfolder.History), packer.EncodeAll(plain, nil), 0o600))
		report, err := Recheck(folder.Dir)
		if err != nil {
			return
		}
		for _, format := range Formats() {
			must(t, report.Render(io.Discard, format))
		}
	})
}
