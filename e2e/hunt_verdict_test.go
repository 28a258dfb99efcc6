package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"seckillctl/internal/judge/finding"
	"seckillctl/reports"
)

// These shops are slow or unusual in one way that could give a wrong verdict.

const (
	huntOrders = `orders: {db: "${SECKILL_DB_URL}", sql: "SELECT id AS order_id, user_id, state FROM orders"}`
	huntLedger = `stock: {ledger: {db: "${SECKILL_DB_URL}", sql: SELECT units FROM stock}}`
	queuedBuy  = `{request: {path: "/buy?v={{user}}"}, ` +
		`outcomes: [{is: queued, status: 201}, {is: duplicate, status: 409}, {is: sold_out, status: 410}]}`
)

// huntOnce runs one trial at a call of a purchase.
func (u *user) huntOnce(exit int, flags string, t finding.Trial, from, to, statement string) *reports.Hunt {
	u.Helper()
	signature := finding.Signature{From: from, To: to, Statement: statement}
	trial, err := json.Marshal(map[string]any{
		"format_version": 1, "kind": t.Kind, "variant": t.Variant,
		"call": finding.Call{Action: finding.Purchase, Signature: signature, Occurrence: 1},
	})
	u.must(err)
	u.write("once/trial.json", string(trial))
	h := u.hunt(exit, flags+" --replay once")
	if h.Trials.Run != 1 {
		u.Fatalf("the trial did not run: %q in %+v", h.Reasons, h.Calls)
	}
	return h
}

var requestLost = finding.Trial{Kind: finding.RequestLost}

// The order is stored a while before the poll says so.
func TestAHuntWaitsForTheResultOfAQueuedBuy(t *testing.T) {
	t.Parallel()
	shop := huntShop{db: "postgres", queue: "stream", env: "RESULTS: yes, BACK_OFF: 2,", target: yamlKeys{
		"buy": queuedBuy,
		"poll": `{every: 20ms, request: {path: "/result?v={{user}}"}, ` +
			`outcomes: [{is: won, status: 200}, {is: queued, status: 202}]}`,
	}}
	shop.install(t).huntOnce(exitPass, "", requestLost, "writer", "cache", "SADD stored")
}

// With no stock probe, only the late buyers show that a unit is missing, and that it has come back.
func TestAHuntWithNoStockProbeWaitsForAUnitToReturn(t *testing.T) {
	t.Parallel()
	shop := huntShop{db: "postgres", queue: "stream", flaw: "two-writes", env: "UNDO_AFTER: 5,"}
	shop.target = yamlKeys{"audit": "{" + huntOrders + "}"}
	u := shop.install(t)
	u.huntOnce(exitPass, "", requestLost, "api", "cache", "XADD orders")
	h := u.huntOnce(exitFail, "--settle 1s", requestLost, "api", "cache", "XADD orders")
	if got := h.Findings[0].Invariants; len(got) != 1 || got[0] != "no-undersell" {
		t.Errorf("want no-undersell, got %q", got)
	}
}

// The buyer is promised nothing, and the stores agree before the writer starts.
func TestAHuntSeesASlowWriterBehindAQueuedReply(t *testing.T) {
	t.Parallel()
	shop := huntShop{db: "postgres", queue: "stream", flaw: "redelivery", env: "WRITER_THINKS: 0.7,"}
	shop.target = yamlKeys{"buy": queuedBuy, "audit": "{" + huntOrders + ", " + huntLedger + "}"}
	h := shop.install(t).huntOnce(exitFail, shortWait, requestLost, "writer", "cache", "XACK orders shop")
	if len(h.Calls) != 6 || len(h.Background) > 0 {
		t.Errorf("want the purchase's 6 calls and no background, got %+v and %q", h.Calls, h.Background)
	}
}

func TestAHuntDoesNotPassIfACallIsNeverTheSame(t *testing.T) {
	t.Parallel()
	u := huntShop{db: "postgres", queue: "stream", env: "VALUE_IN_SCRIPT: yes,"}.install(t)
	h := u.hunt(exitInconclusive, "--only request-lost")
	if len(h.Reasons) != 1 || !strings.Contains(h.Reasons[0], "EVALSHA on cache") ||
		!strings.Contains(strings.Join(h.NotCovered, "\n"), "EVALSHA") {
		t.Errorf("want the script named as not tried, got %q and %q", h.Reasons, h.NotCovered)
	}
}

// The rival is silent for longer than one that waits for a lock, before it makes its first call.
func TestAHuntFindsARaceInASlowService(t *testing.T) {
	t.Parallel()
	u := huntShop{db: "postgres", flaw: "check-then-update", env: "API_THINKS: 0.7,"}.install(t)
	race := finding.Trial{Kind: finding.Race, Variant: finding.LastUnit}
	h := u.huntOnce(exitFail, "", race, "api", "db", "SELECT units FROM stock")
	if h.Findings[0].Flaw != "check-then-update" {
		t.Errorf("got %+v", h.Findings)
	}
}

// The stores are right, but what the writer does with the message the second time has not been seen.
func TestATrialDoesNotPassWhileAMessageIsUnacknowledged(t *testing.T) {
	t.Parallel()
	shop := huntShop{db: "postgres", queue: "stream", flaw: "abandoned-message"}
	shop.target = yamlKeys{"audit": "{" + huntOrders + ", " + huntLedger + "}"}
	h := shop.install(t).huntOnce(exitInconclusive, shortWait, requestLost, "writer", "cache", "XACK orders shop")
	if note := h.Trials.List[0].Note; !strings.Contains(note, "unacknowledged") {
		t.Errorf("the note is %q", note)
	}
}

func TestAHuntMasksASecretInAKey(t *testing.T) {
	t.Parallel()
	u := huntShop{db: "postgres", queue: "stream", env: `API_KEY: "${SHOP_KEY}",`}.install(t)
	u.env = append(u.env, "SHOP_KEY=open-sesame")
	u.huntOnce(exitPass, "", requestLost, "api", "cache", "INCRBY calls:***")
	stored := u.read("runs/latest/hunt.json") + u.read("runs/latest/report.html")
	if strings.Contains(stored, "sesame") {
		t.Errorf("the secret is in %s", stored)
	}
}

// The api reaches the cache at an address of its own, and the writer through the proxy.
func TestAHuntNamesAPartThatGoesRoundAProxy(t *testing.T) {
	t.Parallel()
	u, address := huntShop{db: "postgres", queue: "stream"}.install(t), startShopRedis(t).Options().Addr
	u.write("target.yaml", strings.NewReplacer(
		"{is: redis, start: true}", `{is: redis, address: "`+address+`"}`,
		" shop.py api", " direct.py api",
	).Replace(u.read("target.yaml")))
	u.write("direct.py", strings.Replace(u.read("shop.py"), `os.environ["CACHE"]`, `"redis://`+address+`"`, 1))
	h := u.huntOnce(exitPass, "", requestLost, "writer", "cache", "XACK orders shop")
	if len(h.NotCovered) != 2 || !strings.HasPrefix(h.NotCovered[1], "api never used the address of cache") {
		t.Errorf("got %q", h.NotCovered)
	}
}
