package e2e

import (
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/server"
)

// The table is the server's own, which `list` and the docs show too. Of a strategy's trials without a fault, this
// runs the first that finds a violation and the first that finds none. The soak runs them all.
func TestEveryStrategyGetsItsVerdicts(t *testing.T) {
	t.Parallel()
	for _, strategy := range server.Strategies() {
		if len(strategy.Trials) == 0 {
			t.Errorf("nothing tries %s", strategy.Name)
		}
		tried := map[bool]bool{}
		for _, trial := range strategy.Trials {
			if breaks := trial.Breaks != nil; !tried[breaks] && strings.HasPrefix(trial.Command, "run ") {
				tried[breaks] = true
				runTrial(t, strategy.Name, trial)
			}
		}
	}
}

func runTrial(t *testing.T, strategy string, trial server.Trial) {
	runInParallel(t, strategy+"/"+trial.Command, func(t *testing.T) { userWithRedis(t).try(strategy, trial) })
}

func (u *user) try(strategy string, trial server.Trial) {
	args := strings.Fields(trial.Command + " --strategy " + strategy)
	if strings.Contains(trial.Command, "mysql") {
		testenv.Program(u, "mariadbd", "mariadb-server-core")
	} else if strings.Contains(trial.Command, "postgres") {
		testenv.Program(u, "pg_ctlcluster", "postgresql")
	}
	if trial.Meets+trial.Misses == "" {
		args[1] = u.untimed(args[1])
	}
	switch {
	case trial.Meets != "":
		u.run(exitPass, args...).result().wantThreshold(trial.Meets, "met")
	case trial.Misses != "":
		u.run(exitFail, args...).result().wantOnlyTooSlow(trial.Misses)
	case trial.Inconclusive:
		r := u.run(exitInconclusive, args...).printsLine("CROSSSLOT").result().wantOutcome("won", 0)
		r.want(r.Orders.Won == r.LateBuyers.Won, "no win under load", r.Orders).wantReason("won")
	case trial.Breaks != nil:
		run := u.run(exitFail, args...)
		r := run.result()
		_, read := r.Stock.Remaining["ledger"]
		r.want(read && r.Orders.Read && len(r.Timeline) > 0, "an audit and a timeline", []any{r.Stock, r.Orders})
		for _, id := range trial.Breaks {
			r.wantCase(id)
			run.printsLine(id)
		}
		run.printsLine("ledger").printsLine(r.Run.Repeat)
		u.run(exitFail, "report")
	default:
		u.run(exitPass, args...)
		if r := u.report(); r.Orders.LiveUnits != r.Stock.Initial {
			u.Errorf("sold %d of %d units", r.Orders.LiveUnits, r.Stock.Initial)
		}
	}
}

func TestSegmentsStayReconciledThroughAFailover(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("light.yaml", light)
	u.run(exitPass, strings.Fields("chaos light.yaml --strategy reference-segments --redis cluster "+
		"--stock 1003 --servers 2 --fault redis-master-kill@2s+1s")...).result().wantStock("redis", 0, 1003)
}

func TestAStrategyNamesTheStackThatItNeeds(t *testing.T) {
	u := newUser(t)
	u.wantRefused("", refusals{
		"run --strategy db-for-update":            {"--strategy", "--db mysql", "--db postgres"},
		"run --strategy redlock --redis sentinel": {"--redis independent"},
		"serve --strategy db-mutex":               {"--db mysql"},
	})
}
