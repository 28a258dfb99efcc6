package e2e

import (
	"strings"
	"testing"
)

// Each long fault stops the selling for 4 s, so it misses the threshold unless the short one ends it early.
func TestAShortFaultDoesNotEndALongOne(t *testing.T) {
	t.Parallel()
	for _, faults := range [][2]string{
		{"redis-reply-drop@1s+4s", "redis-latency@1s+500ms"},
		{"redis-master-pause@1s+4s", "redis-master-pause@1500ms+200ms"},
		{"server-pause@1s+4s", "server-kill@1500ms+200ms"},
		{"redis-master-kill@1s+4s", "redis-master-kill@1500ms+200ms"},
	} {
		t.Run(strings.Join(faults[:], " "), func(t *testing.T) {
			t.Parallel()
			u := userWithRedis(t)
			u.write("light.yaml", strings.Replace(light, "min_rate: 0%", "min_rate: 0%, recovery: 3s", 1))
			run := u.start("chaos", "light.yaml", "--fault", faults[0], "--fault", faults[1])
			_ = run.command.Wait() // a fail, or inconclusive if this machine stalls the generator
			report := u.report()
			if len(report.Faults) != 2 || report.Verdict == "pass" {
				t.Fatalf("%s, with the faults %+v\n%s", report.Verdict, report.Faults, &run.stderr)
			}
			for _, fault := range report.Faults {
				if long := fault.Healed-fault.At >= 4000; long && fault.Recovery != nil && *fault.Recovery < 3500 {
					t.Errorf("buyers were served %v after the start of a fault of 4 s", *fault.Recovery)
				}
			}
		})
	}
}

func TestOverlappingLocksOnSQLiteKeepTheirTimes(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("light.yaml", light)
	u.run(exitPass, "chaos", "light.yaml", "--fault", "db-kill@1s+5s", "--fault", "db-kill@2s+200ms")
	healed := map[bool]float64{}
	for _, fault := range u.report().Faults {
		healed[fault.At < 2000] = float64(fault.Healed)
	}
	if len(healed) != 2 || healed[false] >= healed[true] {
		t.Errorf("the short fault waited for the long one: %+v", u.report().Faults)
	}
}
