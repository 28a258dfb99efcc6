package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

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
			r := u.run(exitPass, "chaos", u.untimed(name)).result()
			r.wantNoneMissing().wantLanded().wantTimeline("inject", "heal", "ready")
			recovered := false
			for _, fault := range r.Faults {
				recovered = recovered || fault.Recovery != nil
			}
			r.want(recovered, "a recovery", r.Faults)
			if name == "pool-exhaustion" {
				r.wantMetric("seckill_pool_exhausted_total", "pool=redis")
			}
			if sold := r.Orders.LiveUnits; sold != int64(scenario.Sale.Stock) {
				t.Errorf("sold %d of %d units", sold, scenario.Sale.Stock)
			}
			if want, ok := logged[name]; ok {
				wantInOrder(t, u.read("runs/latest/logs/"+want[0]+".log"), want[1:])
			}
		})
	}
}

// wantCaseNear expects a fault that began within a second of its time, and a case of the invariant that names it.
func (r *runReport) wantCaseNear(id, kind string, at time.Duration) *runReport {
	r.t.Helper()
	var onTime, named bool
	for _, fault := range r.Faults {
		late := int64(fault.At) - at.Milliseconds()
		onTime = onTime || fault.Kind == kind && late >= 0 && late < 1000
	}
	cases := r.Invariants[r.invariant(id)].Examples
	for _, c := range cases {
		named = named || mentions(c.FaultBefore+" "+c.FaultActive+" "+c.FaultAfter, kind)
	}
	return r.want(onTime, []any{kind, at}, r.Faults).want(named, []any{"a case near", kind}, cases)
}

func TestAFailoverNamesTheBuyersThatLuaMQLost(t *testing.T) {
	t.Parallel()
	run := userWithRedis(t).run(exitFail, "chaos", "--strategy", "lua-mq")
	r := run.result().wantLostWin().wantBacklog(0).wantStock("ledger", 0, 8000)
	r.wantCaseNear("no-lost-order", "redis-master-kill", 2*time.Second).wantTimeline("inject", "promoted", "heal")
	r.want(r.Run.Audited && r.Run.TargetDown == "", "a target that is alive", r.Run)
	r.want(strings.HasPrefix(r.Run.Repeat, "seckillctl chaos "), "a command to repeat the run", r.Run)

	// The text must be enough to find the buyer.
	lost := r.Invariants[r.invariant("no-lost-order")].Examples[0]
	run.printsLine(lost.Buyer, lost.Order).prints("no-lost-order", "redis-master-kill", r.Run.Repeat)
}

// These run side by side, which also shows that rehearsals keep out of each other's way.
func TestTheFaultsThatNoScenarioHas(t *testing.T) {
	t.Parallel()
	covered := []string{"db-latency", "db-reply-drop"} // in databases_test.go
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
		"--redis standalone --fault latency:queue@1s+1s --fault partition:worker@2s+1s --fault pause:queue@4s+1s",
		"--redis sentinel --fault reply-drop:redis@1s+1s --fault kill:worker@4s+1s",
	}
	for _, kind := range chaos.Names() {
		if !slices.Contains(covered, kind) && !regexp.MustCompile(" "+kind+"[@:]").MatchString(strings.Join(runs, " ")) {
			t.Errorf("no test injects %s", kind)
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
	r := u.run(exitFail, "chaos", "light.yaml", "--duration", "5s",
		"--fault", "worker-kill@1s+2s", "--fault", "redis-wipe@2s").result()
	r.wantLostWin().wantInvariant("counts-reconcile", "held").wantCaseNear("no-lost-order", "worker-kill", time.Second)
}

func TestAFaultAfterTheSellOutProvesNothing(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("light.yaml", light)
	u.run(exitInconclusive, "chaos", "light.yaml", "--stock", "5", "--duration", "4s",
		"--fault", "queue-kill@3s+200ms").
		result().wantNotLanded("stock")
}

func TestAFailoverThatNoFaultCausedIsInconclusive(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("light.yaml", light)
	run := u.start("run", "light.yaml", "--redis", "sentinel").awaitPhase("load")
	master := u.nodes()["redis-1"]
	u.must(master.Suspend())
	u.eventually(func() string { return "a failover" }, func() bool {
		return strings.Contains(u.read("runs/latest/logs/sentinel-1.log"), "+switch-master")
	})
	u.must(master.Resume())
	run.wait(exitInconclusive).result().wantReason("Redis", "failed over")
}

func TestSIGKILLInMidFaultLeavesNotEvenAStoppedNode(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	run := u.start("chaos", "--fault", "redis-master-pause@1s+1m", "--qps", "200").awaitPhase("inject")
	if status, err := u.nodes()["redis-1"].Status(); err != nil || status[0] != "stop" || len(u.nodes()) != 9 {
		t.Errorf("want nine nodes and the master stopped: %v, %v, %v", u.nodes(), status, err)
	}
	u.must(run.command.Process.Kill())
	run.wait(-1)
	u.awaitNoLeftovers()
}

func TestCtrlCInMidFaultHealsIt(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	run := u.start("chaos", "queue-outage", "--fault", "queue-kill@1s+1m", "--qps", "200").awaitPhase("inject")
	u.must(run.command.Process.Signal(syscall.SIGINT))
	run.wait(exitInconclusive).showsProgress("inject", "heal").result().wantReason("interrupted")
	starts := strings.Count(u.read("runs/latest/logs/nats.log"), "Starting nats-server")
	if starts != 2 || u.leftovers() != nil {
		t.Errorf("the broker started %d times; left behind: %v", starts, u.leftovers())
	}
}

func TestInvalidFaultsAreRefused(t *testing.T) {
	u := newUser(t)
	u.write("lag.yaml", "faults:\n  - {kind: queue-kill, at: 1s, lag: 1s}\n")
	u.wantRefused("chaos", refusals{
		"--fault queue-kil@1s":        {"queue-kil", `"queue-kill"`},
		"--fault queue-kill":          {"queue-kill@3s+2s"},
		"--fault queue-kill@20s":      {"load", "14s"},
		"--fault redis-shard-loss@1s": {"--redis cluster"},
		"--fault db-latency@1s":       {"--db mysql", "db-kill"},
		"--fault storm@1s":            {"storm", "shorten"},
		"last-ten --fault db-kill@1s": {"--qps"},
		"flash-sale":                  {"flash-sale", "no faults"},
		"lag.yaml":                    {"lag.yaml:2", "faults[0].lag", "queue-kill"},

		"--fault redis-replica-kill@1s --redis standalone": {"--redis sentinel", "--redis cluster"},
	})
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
