package e2e

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/server"
)

var tries = flag.Int("tries", 1, "how often each strategy's trials are run")

// The table is the server's own, which `list` and the docs show too.
func TestEveryStrategyGetsItsVerdicts(t *testing.T) {
	t.Parallel()
	for _, strategy := range server.Strategies() {
		if len(strategy.Trials) == 0 {
			t.Errorf("nothing tries %s", strategy.Name)
		}
		for _, trial := range strategy.Trials {
			for try := range *tries {
				t.Run(fmt.Sprint(strategy.Name, "/", trial.Command, "/", try+1), func(t *testing.T) {
					t.Parallel()
					userWithRedis(t).try(strategy.Name, trial)
				})
			}
		}
	}
}

func (u *user) try(strategy string, trial server.Trial) {
	args := strings.Fields(trial.Command + " --strategy " + strategy)
	if strings.Contains(trial.Command, "mysql") {
		testenv.Program(u, "mariadbd", "mariadb-server-core")
	} else if strings.Contains(trial.Command, "postgres") {
		testenv.Program(u, "pg_ctlcluster", "postgresql")
	}
	args[1] = u.unhurried(args[1])
	switch {
	case trial.Inconclusive:
		u.run(exitInconclusive, args...).prints("nobody won", "CROSSSLOT")
	case trial.Breaks != nil:
		u.run(exitFail, args...).prints("FAIL", "Target", "Books", "ledger:", "Cases", "Timeline", "Repeat")
		for _, id := range trial.Breaks {
			u.wantInvariant(id, "violated")
		}
		u.run(exitFail, "report")
	default:
		u.run(exitPass, args...)
		if r := u.report(); r.Orders.LiveUnits != r.Stock.Initial {
			u.Errorf("sold %d of %d units", r.Orders.LiveUnits, r.Stock.Initial)
		}
	}
}

func TestSegmentsKeepTheirBooksThroughAFailover(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("light.yaml", light)
	u.run(exitPass, strings.Fields("chaos light.yaml --strategy reference-segments --redis cluster --stock 1003 --servers 2 "+
		"--fault redis-master-kill@2s+1s")...).prints("redis: 0 left + 1003 sold")
}

func TestAStrategyNamesTheStackThatItNeeds(t *testing.T) {
	u := newUser(t)
	u.run(exitBadInput, "run", "--strategy", "db-for-update").complains("--strategy", "use --db mysql or --db postgres")
	u.run(exitBadInput, "run", "--strategy", "redlock", "--redis", "sentinel").complains("use --redis independent")
	u.run(exitBadInput, "serve", "--strategy", "db-mutex").complains("use --db mysql")
}
