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

// quotaShop sells 5 units, and answers so many buys of each sale. It gives the rest the status beyond, where 200 is a win.
// With steps of a second the quota is its limit, however busy this machine is.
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
buy: {request: {path: "/buy?user={{user}}"}, outcomes: [{is: won, status: 200}, {is: sold_out, status: 410}, {is: throttled, status: 429}]}
`, shop.URL))
	u.write("patient.yaml", "thresholds: {min_rate: 0%, p99: 1m}\nclient: {timeout: 1m}\n")
	return u
}

func searchWith(flags string) []string {
	return strings.Fields("capacity patient.yaml --target target.yaml --duration 1s " + flags)
}

func (u *user) capacity() (found reports.Capacity) {
	u.must(json.Unmarshal([]byte(u.read("runs/latest/capacity.json")), &found))
	return found
}

func TestCapacityFindsAKnownLimit(t *testing.T) {
	t.Parallel()
	u := quotaShop(t, 130, http.StatusTooManyRequests)
	want := []string{"PASS", "It answers 1", "confirmed", "No orders were audited", "missed: ", "turned away", "Bottleneck", "server: your service", "Sizing", "needs 8 instances", "10 to 12"}
	u.run(exitPass, searchWith("--qps 100 --peak 1000")...).prints(want...)
	if found := u.capacity(); found.QPS > 130 || found.QPS < 124 || found.AtLeast {
		t.Errorf("got %+v", found)
	}
	u.run(exitPass, "report").prints(want...)
	u.run(exitPass, "report", "--format", "markdown").prints("## PASS", "| rate |")
	u.run(exitPass, "report", "runs/latest/step-01").prints("100 requests", "seckillctl run ")
	u.run(exitBadInput, "report", "--recheck").complains("step-01")
	wantInOrder(t, u.read("runs/latest/capacity.html"), []string{"Latency against rate", "<svg", `href="step-01/report.html"`})
}

func TestCapacityThatIsNotReachedIsAtLeast(t *testing.T) {
	t.Parallel()
	u := quotaShop(t, 1000, http.StatusTooManyRequests)
	u.run(exitPass, searchWith("--qps 50 --max-qps 80")...).prints("at least 80 buys a second", "--max-qps")
}

func TestCapacityFailsAServiceThatOversellsUnderLoad(t *testing.T) {
	t.Parallel()
	u := quotaShop(t, 20, http.StatusOK)
	u.run(exitFail, searchWith("--qps 20 --max-qps 21 --peak 1000")...).prints("FAIL", "At 21 buys a second, no-oversell is violated")
	if u.run(exitFail, "report"); u.capacity().Sizing != nil || u.capacity().QPS != 0 {
		t.Error("a service that oversells was sized")
	}
}

func TestCapacityOnTheBundledStackBlamesAHeldWriter(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("held.yaml", "sale: {stock: 1000}\ncrowd: {users: 100}\nthresholds: {min_rate: 0%, p99: 1m, order_lag: 1ms}\nserver: {overload: {writer_rate: 5}}\n")
	u.run(exitFail, "capacity", "held.yaml", "--qps", "10", "--duration", "3s", "--stock", "25").prints("No rate", "order_lag", "Bottleneck", "ledger: ")
}

func TestCapacityIsNotTheRateOfJoiningAQueue(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("room.yaml", "crowd: {users: 100}\nsale: {stock: 20}\nthresholds: {min_rate: 0%, p99: 10s}\nserver: {overload: {waiting_room: {size: 100, rate: 3}}}\n")
	u.run(exitFail, "capacity", "room.yaml", "--qps", "10", "--duration", "2s").prints("No rate", "the wait of a queued buy grew")
}

func TestCapacityThatIsInterruptedHasNoAnswer(t *testing.T) {
	t.Parallel()
	u := quotaShop(t, 1_000_000, http.StatusTooManyRequests)
	run := u.start(searchWith("--qps 10")...).awaitProgress("Step 2")
	u.must(run.command.Process.Signal(syscall.SIGINT))
	run.wait(exitInconclusive).prints("INCONCLUSIVE", "did not finish", "✓ met")
	if found := u.capacity(); found.QPS != 0 {
		t.Errorf("got %+v", found)
	}
}

func TestBadInputStartsNoSearch(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("stale.yaml", "url: http://127.0.0.1:1\nsale: {stock: 1}\nbuy: {request: {path: /}, outcomes: [{is: won, status: 200}]}\n")
	for flags, want := range map[string]string{
		"--target stale.yaml": "a `setup` command", "redis-failover": "without faults", "--qps 0": "--qps: 0 is out of range",
		"--peak -1": "--peak", "--duration 100ms": "1s or more", "--instances 2": "--servers", "--format junit": "--format", "--p99 0s": "--p99",
	} {
		u.run(exitBadInput, strings.Fields("capacity "+flags)...).complains(want)
	}
	if _, err := os.Stat(u.path("runs")); err == nil {
		t.Error("bad input made a folder")
	}
}
