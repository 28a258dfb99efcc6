package reports

import (
	"bytes"
	"strings"
	"testing"

	"seckillctl/internal/evidence/history"
)

func TestNoFormatShowsAShardAsAPass(t *testing.T) {
	run := soundRun()
	run.Shard = &history.Shard{Part: history.Whole, Done: true, MergeCommand: "the merge command"}
	report := run.report(t)
	if report.Verdict != Inconclusive || !report.ShardDone() {
		t.Fatalf("the verdict is %s, and the shard %+v", report.Verdict, report.Shard)
	}
	for _, format := range []string{"text", "markdown", "html", "json", "junit"} {
		var shown bytes.Buffer
		if err := report.Render(&shown, format); err != nil {
			t.Fatal(err)
		}
		if text := shown.String(); strings.Contains(text, "PASS") || !strings.Contains(text, "shard 0/1") {
			t.Errorf("%s shows:\n%s", format, text)
		}
	}
	run.answer(0, runRequests, history.NotSent, history.ConnectionRefused)
	if run.report(t).ShardDone() {
		t.Error("a shard that sent nothing has done its part")
	}
	run.answer(0, runRequests, history.SoldOut, history.NoCause)
	run.strike(runGap).Confirmed = false
	if run.report(t).ShardDone() {
		t.Error("a shard whose fault did not take effect has done its part")
	}
}

func TestAMergePassesOnlyWithEveryShardInStep(t *testing.T) {
	for name, c := range map[string]struct {
		second    history.Presence
		outOfStep bool
		want      Verdict
	}{
		"whole":       {history.Present, false, Pass},
		"missing":     {history.Missing, false, Inconclusive},
		"never ran":   {history.NeverRan, false, Inconclusive},
		"out of step": {history.Present, true, Inconclusive},
	} {
		run := soundRun()
		run.Merge = &history.Merge{
			Split:  history.Split{Shards: 2, People: runRequests, Crowd: runRequests},
			Shards: []history.Joined{{Presence: history.Present}, {Presence: c.second}}, OutOfStep: c.outOfStep, Ended: runLength,
		}
		if report := run.report(t); report.Verdict != c.want {
			t.Errorf("%s: %s, %v", name, report.Verdict, report.Reasons)
		}
	}
}
