package reports

import (
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
)

var formatsForPeople = []string{"text", "html", "markdown", "junit"}

func TestEveryFormatNamesAnExitWithItsLog(t *testing.T) {
	for restarted, failures := range map[bool]int{true: 0, false: 1} {
		run := evidencetest.Passing()
		run.Clock.Start = time.Unix(1e9, 0)
		run.Exits = []history.Exit{{
			Part: "writer", At: run.Clock.Start.Add(time.Second), How: "exit status 3", Restarted: restarted,
			Log: []string{"\x1b[31mpanic\x1b[0m: no rows", "\tat Shop.main\r"},
		}}
		r := judged(t, run)
		for _, format := range formatsForPeople {
			text := render(t, r, format)
			for _, want := range []string{"writer ended by itself (exit status 3)", "panic: no rows", "    at Shop.main"} {
				if !strings.Contains(text, want) || strings.Contains(text, "\ufffd") {
					t.Errorf("%s lacks %q, or has an unprintable character:\n%s", format, want, text)
				}
			}
		}
		if got := parseJUnit(t, r); got.Failures != failures || got.Errors != 0 {
			t.Errorf("restarted %v: %+v", restarted, got)
		}
		if !strings.Contains(render(t, r, "history"), `"type":"exit"`) {
			t.Error("the history has no exit")
		}
	}
}

func TestAFailureStartsWithItsCause(t *testing.T) {
	run := evidencetest.Passing()
	run.Inject(time.Second)
	for at, left := range []int64{30, 20, 26, 16} {
		run.Samples = append(run.Samples,
			history.Sample{At: time.Duration(at) * time.Second, Stock: map[string]int64{"ledger": left}})
	}
	run.Audit.Stock[0].Value = 16
	r := judged(t, run)
	for _, format := range formatsForPeople {
		text := render(t, r, format)
		cause, reason := strings.Index(text, "rose by 6, from 20 to 26"), strings.Index(text, "16 left")
		if cause < 0 || cause > reason {
			t.Errorf("%s does not lead with the cause:\n%s", format, text)
		}
	}
}

func TestEveryFormatTellsFaultsApartByTheirPart(t *testing.T) {
	run := evidencetest.Passing()
	run.Run.Target, run.Run.Parts = "shop.yaml", map[string]string{"cache": "redis 7.0.15"}
	for i, part := range []string{"api", "writer"} {
		fault := run.Inject(time.Duration(i+1) * time.Second)
		fault.Kind, fault.Node = "kill", part
	}
	run.Audit.Orders.Rows = append(run.Audit.Orders.Rows[:15], run.Audit.Orders.Rows[16:]...)
	r := judged(t, run)
	for _, format := range formatsForPeople {
		text := strings.ReplaceAll(render(t, r, format), "seckillctl", "")
		api, writer := strings.Count(text, "kill (api)"), strings.Count(text, "kill (writer)")
		if api == 0 || writer == 0 || api+writer != strings.Count(text, "kill") {
			t.Errorf("%s has a fault without its part:\n%s", format, text)
		}
	}
	if !strings.Contains(render(t, r, "html"), "redis 7.0.15") {
		t.Error("the page lacks the versions of the parts")
	}
}
