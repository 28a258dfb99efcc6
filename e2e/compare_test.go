package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"syscall"
	"testing"

	"seckillctl/reports"
)

// comparison reads runs/latest, and expects its status and its rows, each as STRATEGY VERDICT.
func (u *user) comparison(status reports.Status, rows ...string) (c reports.Comparison) {
	u.Helper()
	u.must(json.Unmarshal([]byte(u.read("runs/latest/compare.json")), &c))
	var got []string
	for _, row := range c.Rows {
		got = append(got, row.Strategy+" "+string(row.Verdict))
	}
	if c.Status != status || !slices.Equal(got, rows) {
		u.Fatalf("want %s with the rows %q, got %+v", status, rows, c)
	}
	return c
}

func TestCompare(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("race.yaml", "sale: {stock: 10}\ncrowd: {users: 100}\nload: [{burst: 100}]\n"+
		"stack: {work: 20ms}\nsettle: {quiet: 500ms}\n")
	table := u.run(exitPass, "compare", "race.yaml", "--strategy", "redis-get-decr,reference").
		prints("wins/s", "redis-get-decr", "fail", "no-oversell", "reference", "pass").stdout.String()
	c := u.comparison(reports.Complete, "redis-get-decr fail", "reference pass")
	if !slices.Contains(c.Rows[0].Broken, "no-oversell") || len(c.Rows[1].Broken) > 0 || c.Rows[1].WinsPerSecond == 0 {
		t.Errorf("got %+v", c.Rows)
	}
	u.run(exitPass, "report").prints(table)
	wantInOrder(t, u.read("runs/latest/compare.html"),
		[]string{`href="reference/report.html"`, "<svg", "redis-get-decr: WRONG"})
	u.run(exitFail, "report", "runs/latest/redis-get-decr").prints("FAIL", "seckillctl run ")
	u.run(exitBadInput, "report", "--recheck").complains("runs/latest/redis-get-decr")
	u.run(exitBadInput, "report", "-o", "runs/latest/reference/report.html").
		complains("--output", "runs/latest/reference/report.html")
	u.run(exitBadInput, "compare", "--out", "runs/latest").complains("runs/latest", "overwritten")
}

func TestCompareChecksEverythingFirst(t *testing.T) {
	u := newUser(t)
	u.wantRefused("compare", refusals{
		"--strategy reference,lua-qm":        {"lua-qm", `"lua-mq"`},
		"--strategy lua-mq,lua-mq":           {"--strategy", "lua-mq", "once"},
		"--strategy reference,all":           {"--strategy", "all", "others"},
		"--strategy=":                        {"--strategy", "no strategy"},
		"--strategy reference,db-for-update": {"--db mysql"},
		"--format junit":                     {"--format"},
	})
	if _, err := os.Stat(u.path("runs")); err == nil {
		t.Error("bad input made a folder")
	}
	u.run(exitPass, "__complete", "compare", "--strategy", "reference,l").prints("reference,lua-mq")
}

func TestCompareGivesUpOnAMachineThatStartsNoStack(t *testing.T) {
	u := newUser(t)
	u.write("bin/redis-server", "#!/bin/sh\nexit 1\n")
	u.env = []string{"PATH=" + u.path("bin")}
	u.run(exitCannotRun, "compare", "--strategy", "all").prints("exit status 1", "redlock")
	c := u.comparison(reports.Broken)
	leftOut := slices.ContainsFunc(c.LeftOut, func(a reports.Absence) bool { return a.Strategy == "redlock" })
	if !leftOut || len(c.NotRun) < 2 {
		t.Fatalf("got %+v", c)
	}
	first, last := c.NotRun[0].Reason, c.NotRun[len(c.NotRun)-1].Reason
	if !mentions(first, "redis", "exit status 1") || last == "" || last == first {
		t.Errorf("want the first strategy to fail to start, and the last not to be tried, got %+v", c.NotRun)
	}
	u.run(exitCannotRun, "report")
}

func TestCtrlCKeepsTheFinishedRows(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("brief.yaml", "sale: {stock: 10}\nload: [{burst: 20}]\nsettle: {quiet: 500ms}\n")
	run := u.start("compare", "brief.yaml", "--strategy", "reference,lua-mq,redis-get-decr")
	u.awaitFile("runs/latest/lua-mq")
	u.must(run.command.Process.Signal(syscall.SIGINT))
	run.wait(exitInconclusive).prints("reference", "pass", "lua-mq")
	c := u.comparison(reports.Unfinished, "reference pass")
	if len(c.NotRun) != 2 || !mentions(c.NotRun[0].Reason, "interrupted") {
		t.Errorf("not run: %+v", c.NotRun)
	}
	u.run(exitInconclusive, "report").prints("reference", "pass")
}
