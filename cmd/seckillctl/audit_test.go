package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/scenarios"
)

// auditOneWin audits a run in which buyer 1 won the order 7, and returns all that is printed.
func auditOneWin(t *testing.T, quiet time.Duration, probes string) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	scenario, folder := scenarios.Default(), runfolder.Folder{Dir: t.TempDir()}
	scenario.Settle.Quiet = scenarios.Duration(quiet)
	writer, err := folder.Begin(scenario, func(err error) { t.Error(err) })
	must(err)
	writer.Note(history.Event{Run: &history.Run{Sale: history.Sale{Stock: 1, PerUser: 1}}})
	writer.Note(history.Event{Roster: &history.Roster{First: 1, Count: 2}})
	writer.Lane(0).Add(&history.Request{Quantity: 1, Outcome: history.Won, Final: history.Won, Order: "7"})
	must(writer.Close())

	service := httptest.NewServer(http.NotFoundHandler())
	defer service.Close()
	path := filepath.Join(t.TempDir(), "target.yaml")
	file := "url: " + service.URL + "\nsale: {stock: 1}\nbuy: {request: {path: /buy}, outcomes: [{is: won, status: 200}]}\naudit: " + probes
	must(os.WriteFile(path, []byte(file), 0o600))
	must(os.WriteFile(filepath.Join(filepath.Dir(path), "empty.db"), nil, 0o600))

	var printed strings.Builder
	root := newRoot()
	root.SetOut(&printed)
	root.SetErr(&printed)
	root.SetArgs([]string{"audit", folder.Dir, "--target", path})
	_, message := exitFor(execute(t.Context(), root))
	return printed.String() + message
}

func TestAuditWarnsOfAQueryThatCanHideOrders(t *testing.T) {
	printed := auditOneWin(t, 500*time.Millisecond,
		`{orders: {db: "sqlite:empty.db", sql: "SELECT DISTINCT 7 AS order_id, 1 AS user_id"}}`)
	if !strings.Contains(printed, "DISTINCT can hide") || !strings.Contains(printed, "1 won, 1 stored") {
		t.Errorf("want a warning and the orders in:\n%s", printed)
	}
}

func TestAuditWaitsForAnOrderThatTheBacklogNoLongerCounts(t *testing.T) {
	const fromTheFourthRead = `echo >> reads; if [ $(wc -l < reads) -ge 4 ]; then echo order_id,user_id; echo 7,1; fi`
	printed := auditOneWin(t, scenarios.Default().Settle.Quiet.Std(),
		`{orders: {run: "`+fromTheFourthRead+`"}, backlog: {run: echo 0}}`)
	if !strings.Contains(printed, "1 won, 1 stored, 0 missing") {
		t.Errorf("the order was given up on:\n%s", printed)
	}
}
