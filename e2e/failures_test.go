package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
)

func TestBadInputStartsNothing(t *testing.T) {
	u := newUser(t)
	u.write("typo.yaml", "name: x\nstack: {strategy: referenz}\n")
	u.write("limit.yaml", "sale: {per_user: 2}\n")
	u.write("shop.yaml", "url: http://127.0.0.1:1\nbuy: {}\n")
	u.write("taken/report.json", "{}")
	u.wantRefused("", refusals{
		"run flash-sail":              {"flash-sail", `"flash-sale"`},
		"run shop.yaml":               {"shop.yaml", "--target"},
		"run missing.yaml":            {"missing.yaml", "no such file"},
		"run typo.yaml":               {"typo.yaml:2", "stack.strategy", `"referenz"`, `"reference"`},
		"run limit.yaml":              {"limit.yaml:1", "sale.per_user", "reference server"},
		"run --qsp 5":                 {"--qsp", "--qps"},
		"run --qps=-5":                {"--qps", "-5", "negative"},
		"run --qps 0":                 {"--qps", "no stage"},
		"run --duration 10":           {"--duration", `"10"`, "time"},
		"run last-ten --duration 10s": {"--duration", "burst"},
		"run --users 99999999999":     {"--users", "99999999999", "range"},
		"run --db oracle":             {"--db", `"oracle"`},
		"run --out taken":             {"taken", "overwritten"},
		"run one two":                 {"at most 1"},
		"rum":                         {`"rum"`, "\trun"},
		"report":                      {"runs/latest", "no such"},
		"list things":                 {"scenarios", "strategies", "faults"},
		"serve --role apl":            {"--role", `"api"`},
		"serve --listen 127.0.0.1:0":  {"--listen", "--role"},
		"serve --role api":            {"SECKILL_TOKEN_SECRET"},
	})
	if _, err := os.Stat(u.path("runs")); err == nil || u.read("taken/report.json") != "{}" {
		t.Error("bad input made or changed a run folder")
	}
}

func TestVersionListAndCompletion(t *testing.T) {
	u := newUser(t)
	u.run(exitPass, "--version").prints("seckillctl version")
	u.run(exitPass, "list").prints("SCENARIOS", "flash-sale", "STRATEGIES", "reference", "redis-get-decr", "last-ten")
	u.run(exitPass, "completion", "bash").prints("bash completion")
	u.run(exitPass, "__complete", "run", "").prints("last-ten")
	u.run(exitPass, "__complete", "run", "--strategy", "").prints("lua-mq")
}

func TestANodeThatWillNotStartShowsItsLog(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("bin/redis-server", "#!/bin/sh\necho 'FATAL: cannot allocate memory'\nexit 1\n")
	u.env = []string{"PATH=" + u.path("bin")}
	u.run(exitCannotRun, "run").complains("redis", "exit status 1", "redis.log", "FATAL: cannot allocate memory")
	u.runJSON(exitInconclusive, "report").result().wantReason("redis", "exit status 1")
}

func TestANodeThatDiesEndsTheRun(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	run := u.start("run", "--qps", "200", "--duration", "1m").awaitPhase("load")
	u.must(u.nodes()["nats"].Kill())
	run.wait(exitCannotRun).complains("nats", "signal: killed", "Server is ready")
	u.run(exitInconclusive, "report")
}

func TestCtrlC(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	run := u.start("run", "--qps", "200", "--duration", "1m").awaitPhase("load", "won 100")
	u.must(run.command.Process.Signal(syscall.SIGINT))
	run.wait(exitInconclusive).result().wantReason("interrupted")
	if r := u.report(); r.Outcomes["won"] != 100 || r.Load.Scheduled >= 12_000 || u.leftovers() != nil {
		t.Errorf("left behind: %v; report: %+v", u.leftovers(), r)
	}
	if log := u.read("runs/latest/logs/server-1.log"); !strings.Contains(log, "shutting down") {
		t.Errorf("the server did not stop gracefully:\n%s", log)
	}
}

func TestARunUnderNohupSurvivesAHangUp(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).scenario(yamlKeys{"load": "[{qps: 20, for: 3s}]"})
	program := k.program
	k.program = "nohup"
	run := k.start(program, "run", "sale.yaml", "--target", k.file).awaitPhase("load")
	k.program = program
	k.must(run.command.Process.Signal(syscall.SIGHUP))
	run.wait(exitPass)
}

func TestSIGKILLLeavesNoNodeAndAReadableHistory(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	run := u.start("run", "--qps", "200", "--duration", "1m")
	run.awaitPhaseAt("load", 2*time.Second, "won 100") // the history is flushed each second
	u.must(run.command.Process.Kill())
	run.wait(-1)
	u.awaitNoLeftovers()
	r := u.runJSON(exitInconclusive, "report").result().wantHistoryCutShort()
	r.want(r.Orders.Won == 100, "100 wins", r.Orders)
}

// A limit on the size of files fails writes as a full disk does, and needs no privilege.
func TestAFullDiskIsAnError(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("target.yaml", "url: "+alwaysOK(t)+"\nsale: {stock: 10000000}\n"+
		"buy: {request: {path: /}, outcomes: [{is: won, status: 200}]}")
	u.write("limited", fmt.Sprintf("#!/bin/sh\nulimit -f 16\nexec %s \"$@\"\n", binary))
	u.program = u.path("limited")
	u.run(exitCannotRun, "run", "--target", "target.yaml", "--qps", "max", "--duration", "1m").
		complains("history", "--out")
	if _, err := os.Stat(u.path("runs/latest/report.json")); err == nil {
		t.Error("a report was made from a history that is not whole")
	}
}

func TestTooFewDescriptorsAreNamedBeforeTheStart(t *testing.T) {
	u := newUser(t)
	u.write("limited", fmt.Sprintf("#!/bin/sh\nulimit -n 300\nexec %s \"$@\"\n", binary))
	u.program = u.path("limited")
	u.run(exitCannotRun, "run").complains("256 connections", "ulimit -n")
}

func alwaysOK(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(server.Close)
	return server.URL
}
