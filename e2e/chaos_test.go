package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"seckillctl/chaos"
	"seckillctl/scenarios"
)

// light is a sale that stays live for eight seconds, whatever breaks, at a rate that leaves room for a second stack.
const light = `sale: {stock: 2500}
crowd: {users: 2400}
load: [{qps: 300, for: 8s}]
client: {connections: 32}
thresholds: {min_rate: 0%}
`

func TestTheReferencePassesEveryFaultScenario(t *testing.T) {
	t.Parallel()
	logged := map[string][2]string{ // what shows that the fault reached the part it is aimed at
		"redis-wipe": {"worker", "rebuilding"}, "redelivery": {"worker", "messages came again"},
		"queue-outage": {"worker", "publishing works again"}, "db-outage": {"worker", "storing orders works again"},
		"lost-reply": {"server-1", "redis breaker"},
	}
	for _, name := range scenarios.Names() {
		scenario, _, err := scenarios.Load(name)
		if err != nil || len(scenario.Faults) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := userWithRedis(t)
			run := u.run(exitPass, "chaos", u.unhurried(name)).prints("0 missing", "landed, recovered in", "inject", "heal", "ready")
			if name == "pool-exhaustion" {
				run.prints("refused by an exhausted pool (redis)")
			}
			if sold := u.report().Orders.LiveUnits; sold != int64(scenario.Sale.Stock) {
				t.Errorf("sold %d of %d units", sold, scenario.Sale.Stock)
			}
			if want, ok := logged[name]; ok {
				wantInOrder(t, u.read("runs/latest/logs/"+want[0]+".log"), want[1:])
			}
		})
	}
}

func TestAFailoverNamesTheBuyersThatLuaMQLost(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.run(exitFail, "chaos", "--strategy", "lua-mq").prints(
		"FAIL", "Target     alive", " missing; backlog 0", "ledger: 0 left + 8000 sold", "no-lost-order", "buyer ", "order ",
		"was told won and has no order", "redis-master-kill at 2.", "Timeline", "inject", "replica promoted", "heal", "Repeat     seckillctl chaos")
	for _, invariant := range u.report().Invariants {
		if invariant.ID == "no-lost-order" && invariant.Examples[0].Requests[0].Outcome != "won" {
			t.Errorf("the case lacks its buyer's win: %+v", invariant.Examples[0])
		}
	}
}

// These run side by side, which also shows that rehearsals keep out of each other's way.
func TestTheFaultsThatNoScenarioHas(t *testing.T) {
	t.Parallel()
	covered := []string{"db-latency"} // in databases_test.go
	for _, name := range scenarios.Names() {
		scenario, _, _ := scenarios.Load(name)
		for _, fault := range scenario.Faults {
			covered = append(covered, fault.Kind)
		}
	}
	runs := []string{
		"--redis sentinel --fault redis-replica-kill@1s+2s --fault redis-script-flush@5s",
		"--redis cluster --fault redis-latency@1s+1s --fault redis-master-pause@3s+1s",
		"--servers 2 --fault queue-pause@1s+3s --fault worker-kill@2s+1s --fault server-pause@2s+1s",
		"--redis standalone --fault redis-master-kill@2s+1s",
	}
	for _, kind := range chaos.Names() {
		if !slices.Contains(covered, kind) && !strings.Contains(strings.Join(runs, " "), kind+"@") {
			t.Errorf("no test strikes with %s", kind)
		}
	}
	for i, flags := range runs {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			u := userWithRedis(t)
			u.write("light.yaml", light)
			u.run(exitPass, strings.Fields("chaos light.yaml "+flags)...)
			if faults := u.report().Faults; len(faults) != strings.Count(flags, "--fault") {
				t.Errorf("%s gave %+v", flags, faults)
			}
		})
	}
}

// With the worker dead, the wins of a whole second are in the outbox alone.
func TestAWipeReportsTheWinsThatOnlyRedisHeld(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("light.yaml", light)
	u.run(exitFail, "chaos", "light.yaml", "--duration", "5s", "--fault", "worker-kill@1s+2s", "--fault", "redis-wipe@2s").
		prints("was told won and has no order", "worker-kill at 1.")
	u.wantInvariant("counts-reconcile", "held")
}

func TestAFaultAfterTheSellOutProvesNothing(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("light.yaml", light)
	u.run(exitInconclusive, "chaos", "light.yaml", "--stock", "5", "--duration", "4s", "--fault", "queue-kill@3s+200ms").prints("did not land")
}

func TestAFailoverThatNobodyOrderedIsInconclusive(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("light.yaml", light)
	run := u.start("run", "light.yaml", "--redis", "sentinel").awaitProgress("load ")
	master := u.nodes()["redis-1"]
	u.must(master.Suspend())
	u.eventually(func() string { return "a failover" }, func() bool {
		return strings.Contains(u.read("runs/latest/logs/sentinel-1.log"), "+switch-master")
	})
	u.must(master.Resume())
	run.wait(exitInconclusive).prints("no fault had ordered it")
}

func TestSIGKILLInMidFaultLeavesNotEvenAStoppedNode(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	run := u.start("chaos", "--fault", "redis-master-pause@1s+1m", "--qps", "200").awaitProgress("inject")
	if status, err := u.nodes()["redis-1"].Status(); err != nil || status[0] != "stop" || len(u.nodes()) != 9 {
		t.Errorf("want nine nodes and the master stopped: %v, %v, %v", u.nodes(), status, err)
	}
	u.must(run.command.Process.Kill())
	run.wait(-1)
	u.eventually(func() string { return fmt.Sprint("the end of ", u.leftovers()) }, func() bool { return u.leftovers() == nil })
}

func TestCtrlCInMidFaultHealsIt(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	run := u.start("chaos", "queue-outage", "--fault", "queue-kill@1s+1m", "--qps", "200").awaitProgress("inject")
	u.must(run.command.Process.Signal(syscall.SIGINT))
	run.wait(exitInconclusive).complains("inject", "heal").prints("interrupted")
	if starts := strings.Count(u.read("runs/latest/logs/nats.log"), "Starting nats-server"); starts != 2 || u.leftovers() != nil {
		t.Errorf("the broker started %d times; left behind: %v", starts, u.leftovers())
	}
}

func TestFaultsThatCannotBe(t *testing.T) {
	u := newUser(t)
	u.write("lag.yaml", "faults:\n  - {kind: queue-kill, at: 1s, lag: 1s}\n")
	for command, want := range map[string]string{
		"chaos --fault queue-kil@1s":                             `the nearest is "queue-kill"`,
		"chaos --fault queue-kill":                               "as in queue-kill@3s+2s",
		"chaos --fault queue-kill@20s":                           "the load, which ends at 14s",
		"chaos --fault redis-shard-loss@1s":                      "use --redis cluster",
		"chaos --fault redis-replica-kill@1s --redis standalone": "use --redis sentinel or --redis cluster",
		"chaos --fault db-latency@1s":                            "db-kill works",
		"chaos --fault storm@1s":                                 "shorten it",
		"chaos last-ten --fault db-kill@1s":                      "--qps",
		"chaos flash-sale":                                       "has no faults",
		"chaos lag.yaml":                                         "lag.yaml:2: faults[0].lag: queue-kill takes no lag",
	} {
		u.run(exitBadInput, strings.Fields(command)...).complains(want)
	}
	u.env = []string{"PATH=" + t.TempDir()}
	for _, command := range []string{"chaos", "chaos queue-outage", "run --redis cluster"} {
		u.run(exitCannotRun, strings.Fields(command)...).complains("apt-get install redis-server")
	}
}

func TestFaultsCauseNoDataRace(t *testing.T) {
	t.Parallel()
	u := racyUser(t)
	u.write("light.yaml", light)
	u.run(exitPass, "chaos", "light.yaml", "--redis", "sentinel", "--qps", "100", "--stock", "810",
		"--fault", "queue-ack-drop@1s+2s", "--fault", "redis-master-kill@2s+1s")
}
