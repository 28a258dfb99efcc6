package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/reports"
)

// quotaShop sells 5 units, and answers so many buys of each sale. It gives the rest the status beyond, where 200 is
// a win. With steps of a second the quota is its limit, however busy this machine is.
func quotaShop(t *testing.T, quota int64, beyond int) *user {
	testenv.Program(t, "curl", "curl")
	var buys atomic.Int64
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/reset" {
			buys.Store(0)
		} else if n := buys.Add(1); n > quota {
			w.WriteHeader(beyond)
		} else if n > 5 {
			w.WriteHeader(http.StatusGone)
		}
	}))
	t.Cleanup(shop.Close)
	u := newUser(t)
	u.write("target.yaml", fmt.Sprintf(`url: %s
sale: {stock: 5}
setup: curl -sf %[1]s/reset
buy:
  request: {path: "/buy?user={{user}}"}
  outcomes: [{is: won, status: 200}, {is: sold_out, status: 410}, {is: throttled, status: 429}]
`, shop.URL))
	u.write("no-speed-limits.yaml", "thresholds: {min_rate: 0%, p99: 1m}\nclient: {timeout: 1m}\n")
	return u
}

func searchWith(flags string) []string {
	return strings.Fields("capacity no-speed-limits.yaml --target target.yaml --duration 1s " + flags)
}

// capacity reads the search in runs/latest, and expects its verdict there and as the first word of the text.
func (i *invocation) capacity(verdict reports.Verdict) (found reports.Capacity) {
	i.Helper()
	i.must(json.Unmarshal([]byte(i.read("runs/latest/capacity.json")), &found))
	if found.Verdict != verdict || !strings.HasPrefix(i.stdout.String(), strings.ToUpper(string(verdict))) {
		i.Fatalf("want %s, got %+v and:\n%s", verdict, found, &i.stdout)
	}
	return found
}

// stepsThat counts the steps with this result, and with the tokens in their reason.
func stepsThat(search reports.Capacity, result string, tokens ...string) (count int) {
	for _, step := range search.Steps {
		if step.Result == result && mentions(step.Reason, tokens...) {
			count++
		}
	}
	return count
}

func TestCapacityFindsAKnownLimit(t *testing.T) {
	t.Parallel()
	u := quotaShop(t, 130, http.StatusTooManyRequests)
	search := u.run(exitPass, searchWith("--qps 100 --peak 1000")...)
	found := search.capacity(reports.Pass)
	var metAtAnswer, turnedAway int
	for _, step := range found.Steps {
		if step.QPS == found.QPS && step.Result == "met" {
			metAtAnswer++
		} else if step.Result == "missed" && step.TurnedAway > 0 {
			turnedAway++
		}
	}
	if found.QPS > 130 || found.QPS < 124 || found.AtLeast || metAtAnswer < 2 || turnedAway == 0 ||
		found.Audited || found.Bottleneck != "server" {
		t.Errorf("got %+v", found)
	}
	if size := found.Sizing; size == nil || size.Bare != 8 || size.Least != 10 || size.Most != 12 {
		t.Errorf("want 8 instances, and 10 to 12 with headroom, got %+v", size)
	}
	search.printsLine(fmt.Sprint(found.QPS)).printsLine("audited").printsLine("server").printsLine("10", "12")
	u.run(exitPass, "report").prints(search.stdout.String())
	u.run(exitPass, "report", "--format", "markdown").prints("## PASS", "| rate |")
	r := u.runJSON(exitPass, "report", "runs/latest/step-01").result()
	r.want(r.Load.Sent == 100 && strings.HasPrefix(r.Run.Repeat, "seckillctl run "), "a run of 100 requests", r.Load)
	u.run(exitBadInput, "report", "--recheck").complains("step-01")
	wantInOrder(t, u.read("runs/latest/capacity.html"), []string{"<svg", `href="step-01/report.html"`})
}

func TestCapacityThatIsNotReachedIsAtLeast(t *testing.T) {
	t.Parallel()
	u := quotaShop(t, 1000, http.StatusTooManyRequests)
	found := u.run(exitPass, searchWith("--qps 50 --max-qps 80")...).printsLine("--max-qps").capacity(reports.Pass)
	if found.QPS != 80 || !found.AtLeast {
		t.Errorf("want at least 80, got %+v", found)
	}
}

func TestCapacityFailsAServiceThatOversellsUnderLoad(t *testing.T) {
	t.Parallel()
	u := quotaShop(t, 20, http.StatusOK)
	search := u.run(exitFail, searchWith("--qps 20 --max-qps 21 --peak 1000")...).printsLine("21", "no-oversell")
	found := search.capacity(reports.Fail)
	if step := found.Steps[1]; step.QPS != 21 || step.Result != "violated" || !mentions(step.Reason, "no-oversell") {
		t.Errorf("want an oversell at 21, got %+v", found.Steps)
	}
	if u.run(exitFail, "report"); found.Sizing != nil || found.QPS != 0 {
		t.Error("a service that oversells was sized")
	}
}

func TestCapacityOnTheBundledStackBlamesASlowWriter(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("held.yaml", "sale: {stock: 1000}\ncrowd: {users: 100}\n"+
		"thresholds: {min_rate: 0%, p99: 1m, order_lag: 1ms}\nserver: {overload: {writer_rate: 5}}\n")
	found := u.run(exitFail, "capacity", "held.yaml", "--qps", "10", "--duration", "3s", "--stock", "25").
		capacity(reports.Fail)
	if found.QPS != 0 || stepsThat(found, "missed", "order_lag") == 0 || found.Bottleneck != "ledger" {
		t.Errorf("got %+v", found)
	}
}

func TestCapacityIsNotTheRateOfJoiningAQueue(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("room.yaml", "crowd: {users: 100}\nsale: {stock: 20}\nthresholds: {min_rate: 0%, p99: 10s}\n"+
		"server: {overload: {waiting_room: {size: 100, rate: 3}}}\n")
	found := u.run(exitFail, "capacity", "room.yaml", "--qps", "10", "--duration", "2s").capacity(reports.Fail)
	if found.QPS != 0 || stepsThat(found, "missed", "queued") == 0 {
		t.Errorf("got %+v", found)
	}
}

func TestCapacityThatIsInterruptedHasNoAnswer(t *testing.T) {
	t.Parallel()
	u := quotaShop(t, 1_000_000, http.StatusTooManyRequests)
	run := u.start(searchWith("--qps 10")...)
	u.awaitFile("runs/latest/step-02")
	u.must(run.command.Process.Signal(syscall.SIGINT))
	found := run.wait(exitInconclusive).capacity(reports.Inconclusive)
	if found.QPS != 0 || found.Status != reports.Unfinished || stepsThat(found, "met") == 0 {
		t.Errorf("got %+v", found)
	}
}

func TestBadInputStartsNoSearch(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("stale.yaml", "url: http://127.0.0.1:1\nsale: {stock: 1}\n"+
		"buy: {request: {path: /}, outcomes: [{is: won, status: 200}]}\n")
	u.wantRefused("capacity", refusals{
		"--target stale.yaml": {"stale.yaml", "setup"},
		"redis-failover":      {"without faults"},
		"--qps 0":             {"--qps", "0", "range"},
		"--peak -1":           {"--peak"},
		"--duration 100ms":    {"--duration", "1s"},
		"--instances 2":       {"--servers"},
		"--format junit":      {"--format"},
		"--p99 0s":            {"--p99"},
	})
	if _, err := os.Stat(u.path("runs")); err == nil {
		t.Error("bad input made a folder")
	}
}
