package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/testenv"
	"seckillctl/scenarios"
)

// paying has orders stored, paid, cancelled and expired while the ledger is slow, and while it is gone.
const paying = `sale: {stock: 900, pay_within: 1s}
crowd: {users: 800, pays: 60%, cancels: 20%}
load: [{qps: 200, for: 4s}]
client: {connections: 32}
server: {orders: {sweep_every: 200ms}}
thresholds: {min_rate: 0%}
faults:
  - {kind: db-latency, at: 700ms, for: 1s, lag: 20ms}
  - {kind: db-kill, at: 2s, for: 500ms}
  - {kind: db-reply-drop, at: 200ms, for: 400ms}
`

func userWithDatabase(t *testing.T, db string) *user {
	packages := map[string]string{"mysql": "mariadb-server-core mariadb-client-core", "postgres": "postgresql"}
	if err := stack.Installed(scenarios.Scenario{Stack: scenarios.Stack{Redis: "standalone", DB: db}}); err != nil {
		testenv.Missing(t, db, packages[db])
	}
	u := userWithRedis(t)
	u.must(os.Chmod(u.tmp, 0o700)) // under root, PostgreSQL runs as a user who cannot enter it
	u.write("paying.yaml", paying)
	return u
}

func TestSoakTheReferenceSurvivesASlowAndADeadDatabase(t *testing.T) {
	t.Parallel()
	for _, db := range []string{"mysql", "postgres"} {
		t.Run(db, func(t *testing.T) {
			t.Parallel()
			u := userWithDatabase(t, db)
			r := u.run(exitPass, "chaos", "paying.yaml", "--db", db).result().wantLanded("db-reply-drop", "db-latency", "db-kill")
			for _, fault := range r.Faults {
				r.want(fault.Node == db, db, fault)
			}
			u.wantInvariant("payment-final", "held")
			wantInOrder(t, u.read("runs/latest/logs/worker.log"), []string{"storing orders works again"})
		})
	}
}

func TestSIGKILLLeavesNothingOfPostgreSQL(t *testing.T) {
	t.Parallel()
	segments := func() string {
		list, err := os.ReadFile("/proc/sysvipc/shm")
		if err != nil {
			t.Skip("this system does not list its shared memory")
		}
		return strings.Join(strings.Fields(string(list)), " ")
	}
	for state, fault := range map[string]string{"running": "db-latency", "killed": "db-kill"} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			u := userWithDatabase(t, "postgres")
			run := u.start("chaos", "paying.yaml", "--db", "postgres", "--fault", fault+"@300ms+1m").
				awaitPhase("inject")
			locks, err := filepath.Glob(filepath.Join(u.tmp, "*", "postgres", "data", "postmaster.pid"))
			u.must(err)
			lock, err := os.ReadFile(locks[0])
			u.must(err)
			keyAndID := strings.Fields(strings.Split(string(lock), "\n")[6])
			segment := " " + strings.Join(keyAndID, " ") + " "
			if !strings.Contains(segments(), segment) || (u.nodes()["data"] != nil) != (state == "running") {
				t.Errorf("want PostgreSQL %s, and its segment%sin %q; the nodes are %v",
					state, segment, segments(), u.nodes())
			}
			u.must(run.command.Process.Kill())
			run.wait(-1)
			u.awaitNoLeftovers()
			if strings.Contains(segments(), segment) {
				t.Errorf("the segment%sis left", segment)
			}
		})
	}
}

// The servers are found outside PATH too, so each case hides or fakes what goes with one.
func TestAMissingDatabaseNamesItsPackage(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("bin/postgres", "#!/bin/sh\n") // with no initdb beside it
	u.env = []string{"PATH=" + u.path("bin")}
	u.run(exitCannotRun, "run", "--db", "mysql").complains("apt-get install mariadb-server-core mariadb-client-core")
	u.run(exitCannotRun, "run", "--db", "postgres").complains("apt-get install postgresql")
}
