package judge

import (
	"math"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
)

func TestPaceCoversOnlyTheTimeOfWinning(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*evidencetest.Run)
		wins   int64
		rate   float64
	}{
		"sold out after 3 of 10 seconds": {func(*evidencetest.Run) {}, 30, 10},
		"closed for the first second": {func(run *evidencetest.Run) {
			run.Answer(0, 10, history.Closed, history.NoCause)
		}, 20, 10},
		"nobody wins": {func(run *evidencetest.Run) {
			run.Answer(0, evidencetest.Stock, history.SoldOut, history.NoCause)
		}, 0, 0},
		"a win is told again": {func(run *evidencetest.Run) {
			r := &run.Made[99]
			r.Buyer, r.Order, r.Outcome, r.Final = 0, "order-0", history.Won, history.Won
		}, 30, 10},
		"a late buyer wins": {func(run *evidencetest.Run) {
			late := run.Made[0]
			late.Late, late.Seq, late.Buyer, late.Order = true, evidencetest.Requests, evidencetest.Requests, "late"
			late.Scheduled, late.Sent, late.Answered, late.Resolved = time.Minute, time.Minute,
				time.Minute+evidencetest.Gap, time.Minute+evidencetest.Gap
			run.Made = append(run.Made, late)
		}, 30, 10},
	} {
		run := evidencetest.Passing()
		run.Delay(0, evidencetest.Gap)
		test.change(run)
		c := NewComparison(run.Scenario, nil, nil, "")
		must(t, c.Add(judged(t, run)))
		got := c.Rows[0].Pace
		if got.Wins != test.wins || math.Abs(got.WinsPerSecond-test.rate) > 0.01 ||
			got.Finish != ms(evidencetest.Length) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
