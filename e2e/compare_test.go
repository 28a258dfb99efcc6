package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestCompare(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("race.yaml", "sale: {stock: 10}\ncrowd: {users: 100}\nload: [{burst: 100}]\nstack: {work: 20ms}\nsettle: {quiet: 500ms}\n")
	table := u.run(exitPass, "compare", "race.yaml", "--strategy", "redis-get-decr,reference").
		prints("1 of 2 passed", "wins/s", "redis-get-decr", "fail", "no-oversell", "reference", "pass").stdout.String()
	u.run(exitPass, "report").prints(table)
	wantInOrder(t, u.read("runs/latest/compare.html"), []string{`href="reference/report.html"`, "<svg", "redis-get-decr: WRONG"})
	u.run(exitFail, "report", "runs/latest/redis-get-decr").prints("FAIL", "seckillctl run ")
	u.run(exitBadInput, "report", "--recheck").complains("name one of them")
	u.run(exitBadInput, "report", "-o", "runs/latest/reference/report.html").complains("never changed")
	u.run(exitBadInput, "compare", "--out", "runs/latest").complains("never overwritten")
}

func TestCompareChecksEverythingFirst(t *testing.T) {
	u := newUser(t)
	for flags, want := range map[string]string{
		"--strategy reference,lua-qm":        `the nearest is "lua-mq"`,
		"--strategy lua-mq,lua-mq":           "more than once",
		"--strategy reference,all":           "give it alone",
		"--strategy=":                        "no strategy is named",
		"--strategy reference,db-for-update": "--db mysql",
		"--format junit":                     "--format",
	} {
		u.run(exitBadInput, strings.Fields("compare "+flags)...).complains(want)
	}
	if _, err := os.Stat(u.path("runs")); err == nil {
		t.Error("bad input made a folder")
	}
	u.run(exitPass, "__complete", "compare", "--strategy", "reference,l").prints("reference,lua-mq")
}

func TestCompareGivesUpOnAMachineThatStartsNoStack(t *testing.T) {
	u := newUser(t)
	u.write("bin/redis-server", "#!/bin/sh\nexit 1\n")
	u.env = []string{"PATH=" + u.path("bin")}
	u.run(exitCannotRun, "compare", "--strategy", "all").prints("Not run", "redis ended by itself", "did not get this far", "Left out", "redlock")
	u.run(exitCannotRun, "report")
}

func TestCtrlCKeepsTheFinishedRows(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("brief.yaml", "sale: {stock: 10}\nload: [{burst: 20}]\nsettle: {quiet: 500ms}\n")
	run := u.start("compare", "brief.yaml", "--strategy", "reference,lua-mq,redis-get-decr").awaitProgress("Strategy 2 of 3")
	u.must(run.command.Process.Signal(syscall.SIGINT))
	run.wait(exitInconclusive).prints("Incomplete", "reference", "pass", "Not run", "it was interrupted")
	u.run(exitInconclusive, "report").prints("reference", "pass")
}
