package reports

import (
	"bytes"
	"strings"
	"testing"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
)

func TestNoFormatShowsAShardAsAPass(t *testing.T) {
	run := evidencetest.Passing()
	run.Shard = &history.Shard{Part: history.Whole, Done: true, MergeCommand: "the merge command"}
	report := judged(t, run)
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
	run.Answer(0, evidencetest.Requests, history.NotSent, history.ConnectionRefused)
	if judged(t, run).ShardDone() {
		t.Error("a shard that sent nothing has done its part")
	}
	run.Answer(0, evidencetest.Requests, history.SoldOut, history.NoCause)
	run.Inject(evidencetest.Gap).Confirmed = false
	if judged(t, run).ShardDone() {
		t.Error("a shard whose fault did not take effect has done its part")
	}
}
