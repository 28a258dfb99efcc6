package judge

import (
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

func crash(run *evidencetest.Run, part string, at time.Duration, restarted bool) {
	run.Clock.Start = time.Unix(1e9, 0)
	run.Exits = append(run.Exits, history.Exit{
		Part: part, At: run.Clock.Start.Add(at), How: "exit status 1", Log: []string{at.String()}, Restarted: restarted,
	})
}

func TestAPartThatStaysDownFailsTheRun(t *testing.T) {
	for at, want := range map[time.Duration]string{
		500 * time.Millisecond:  "at 0.50 s",
		1050 * time.Millisecond: "at 1.05 s, during queue-kill (mq) at 1.00 s",
		3 * time.Second:         "at 3.00 s, 1.90 s after queue-kill (mq) was healed",
		time.Minute:             "at 60.00 s",
	} {
		run := evidencetest.Passing()
		run.Inject(time.Second).Node = "mq"
		crash(run, "writer", at, false)
		r := judged(t, run)
		if r.Verdict != Fail || r.Reasons[0] != "the part writer ended by itself (exit status 1) "+want {
			t.Errorf("%s: %s, %q", at, r.Verdict, r.Reasons)
		}
		if c := r.Causes; len(c) != 1 || c[0].Kind != "part_exited" || c[0].Subject != "writer" || c[0].At != ms(at) {
			t.Errorf("%s: %+v", at, c)
		}
		r.Verdict, r.Reasons = Pass, []string{passByAudit}
		if r.Contradiction() == nil {
			t.Error("a report that was edited into a pass is accepted")
		}
	}
}

func TestRestartsAreGroupedAndNamedInAPass(t *testing.T) {
	run := evidencetest.Passing()
	for n := range 50 {
		crash(run, "api", time.Duration(n+1)*evidencetest.Gap, true)
	}
	crash(run, "api", -time.Second, true)
	crash(run, "writer", -2*time.Second, true)
	r := judged(t, run)
	if r.Verdict != Pass || len(r.Exits) != 2 || r.LeadingCauses() != nil {
		t.Fatalf("%s, %+v", r.Verdict, r.Exits)
	}
	writer, api := r.Exits[0], r.Exits[1]
	if api.Count != 51 || api.At != 100 || api.Log[0] != "100ms" || !slices.Contains(r.Reasons, api.Summary) {
		t.Errorf("%+v, %q", api, r.Reasons)
	}
	if writer.At != -2000 || !strings.Contains(writer.Summary, "before the load") || r.Causes[1].Subject != "writer" {
		t.Errorf("%+v, %+v", writer, r.Causes)
	}
	moments := slices.DeleteFunc(r.Timeline, func(m Moment) bool { return !strings.HasPrefix(m.What, "api exits") })
	if len(moments) != 3 || moments[0].At != -1000 || !strings.Contains(moments[2].What, "51st") {
		t.Errorf("%+v", moments)
	}

	crash(run, "api", 6*time.Second, false)
	if r = judged(t, run); r.Verdict != Fail || r.Exits[0].Restarted || r.Exits[0].At != 6000 || r.Exits[0].Count != 52 {
		t.Errorf("the last exit was not restarted: %s, %+v", r.Verdict, r.Exits)
	}
}

func TestAShardNamesAnExitAndGivesNoVerdict(t *testing.T) {
	run := evidencetest.Passing()
	run.Shard = &history.Shard{Part: history.Part{Count: 2}}
	crash(run, "api", time.Second, false)
	if r := judged(t, run); r.Verdict != Inconclusive || len(r.Exits) != 1 {
		t.Errorf("%s, %+v", r.Verdict, r.Exits)
	}
}

func TestACapacityStepNamesItsExits(t *testing.T) {
	scenario := scenarios.Default()
	scenario.Thresholds = scenarios.Thresholds{P99: limitOf(time.Second), ErrorRate: new(scenarios.Percent(0.1))}
	for restarted, want := range map[bool]string{true: Met, false: Missed} {
		run := evidencetest.Passing()
		crash(run, "api", time.Second, restarted)
		c := NewCapacity(CapacityQuestion{Scenario: scenario, Instances: 1, Cores: 2})
		_, err := c.Add(10, "step", judged(t, run))
		must(t, err)
		c.Conclude()
		if s := c.Steps[0]; s.Result != want || !strings.Contains(s.Reason, "the part api ended") ||
			!restarted && (c.Verdict != Fail || c.BottleneckNote != s.Reason) {
			t.Errorf("restarted %v: %+v", restarted, c)
		}
	}
}
