package load

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/measure"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/internal/service/users"
	"seckillctl/scenarios"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// allowedHost is a name that only a test's own resolver knows.
const allowedHost = "shop.test"

const plainTarget = `url: %s
sale: {stock: 10}
buy:
  request: {path: "/buy?user={{user}}&id={{request_id}}"}
  capture: {order: {json: order}}
  outcomes:
    - {is: won, json: {won: true}}
    - {is: sold_out, contains: gone}
`

// rig is a generator with a history of its own, aimed at a test's server.
type rig struct {
	*Generator
	t    *testing.T
	path string
}

func constant(qps int, length time.Duration) scenarios.Scenario {
	s := scenarios.Default()
	s.Load, s.Client.Connections = []scenarios.Stage{{QPS: scenarios.Rate(qps), For: scenarios.Duration(length)}}, 4
	return s
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func soldOut(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "gone") }

func newRig(t *testing.T, scenario scenarios.Scenario, url string, moreKeys ...string) *rig {
	t.Helper()
	return newRigFor(t, scenario, fmt.Sprintf(plainTarget, url)+strings.Join(moreKeys, "\n"))
}

func newRigFor(t *testing.T, scenario scenarios.Scenario, targetFile string) *rig {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "target.yaml"), []byte(targetFile), 0o600))
	described, err := targetfile.Load(filepath.Join(dir, "target.yaml"), []string{allowedHost})
	must(t, err)
	buyers, err := described.ReadUsers(users.Want{Crowd: scenario.Crowd.Users, Exactly: true})
	must(t, err)
	service := target.Open(described, target.Run{})
	must(t, service.UseUsers(buyers, scenario.Crowd.Bots))
	file, err := os.Create(filepath.Join(dir, "history"))
	must(t, err)
	writer, err := history.NewWriter(file, func(err error) { t.Error(err) })
	must(t, err)
	writer.Note(history.Event{Roster: &service.Users.Roster})
	r := &rig{New(scenario, history.Whole, service, writer, "run"), t, file.Name()}
	must(t, r.Dial(t.Context()))
	return r
}

// result is what a run left in its history.
type result struct {
	*history.History
	*measure.Figures
	requests []history.Request
}

func (r *rig) run(ctx context.Context) result {
	r.Run(ctx, history.Clock{Start: time.Now()})
	r.FollowUp(ctx, r.schedule.Settle.Timeout.Std())
	return r.finish()
}

func (r *rig) finish() (res result) {
	r.Close()
	must(r.t, r.history.Close())
	var err error
	res.History, err = history.Open(r.path)
	must(r.t, err)
	res.Figures, err = measure.Measure(res.History, r.schedule.Scenario)
	must(r.t, err)
	must(r.t, res.Requests(func(request *history.Request) { res.requests = append(res.requests, *request) }))
	if res.Generator != nil && res.Generator.Scheduled != res.Total.Scheduled() {
		r.t.Errorf("%d requests were scheduled and %d are accounted for", res.Generator.Scheduled,
			res.Total.Scheduled())
	}
	return res
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
