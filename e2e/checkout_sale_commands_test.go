package e2e

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/e2e/internal/saleshop"
	"seckillctl/internal/platform/testenv"
	"seckillctl/reports"
)

// everything has items, a limit in units and every repeat in one sale.
var everything = saleKind{
	name:  "everything",
	rules: saleshop.Options{UnitsPerUser: 3}, asks: "&item={{item}}", buys: 120,
	sale:  "items: {hot: 10, cold: 400}, units_per_user: 3",
	crowd: "users: 60, clicks: 2, quantity: 2, wants: {hot: 70%}, resends: 50%, pays: 50%, pays_twice: 50%, pays_and_cancels: 30%",
}

func TestSaleInTwoShards(t *testing.T) {
	t.Parallel()
	for flaw, exit := range map[saleshop.Flaw]int{"": exitPass, saleshop.ForgetsKeys: exitFail} {
		t.Run(twinName(flaw), func(t *testing.T) {
			t.Parallel()
			kind := everything
			kind.rules.UnitsPerUser, kind.sale = 4, strings.Replace(kind.sale, "units_per_user: 3", "units_per_user: 4", 1)
			r := kind.open(t, flaw).inTwoShards(exit)
			if flaw != "" {
				r.wantOnly(violations{"one-order-per-request"})
				return
			}
			r.wantTested("no-wrong-item").wantTested("one-order-per-request").wantTested("one-charge-per-order")
			r.want(r.Stock.Items["hot"].Sold == 10, "hot to sell out", r.Stock)
		})
	}
}

func (u *user) inTwoShards(exit int) *runReport {
	u.Helper()
	start := startIn(timeToGetReady).Format(time.RFC3339Nano)
	var shards []*invocation
	for index, dir := range threeShards[:2] {
		shards = append(shards, u.start(onSale("run", "--shard", fmt.Sprint(index, "/2"), "--start-at", start, "--lead", "3s", "--out", dir)...))
	}
	for _, shard := range shards {
		shard.wait(exitPass)
	}
	return u.merge(exit, threeShards[:2]...).result()
}

func TestSaleUnderCapacity(t *testing.T) {
	t.Parallel()
	search := onSale("capacity", "--qps", "10", "--max-qps", "10", "--duration", "1s")
	for flaw, verdict := range map[saleshop.Flaw]reports.Verdict{"": reports.Pass, saleshop.StoresWrongItem: reports.Fail} {
		t.Run(twinName(flaw), func(t *testing.T) {
			t.Parallel()
			u := hotItem.open(t, flaw)
			u.write("sale.yaml", hotItem.scenarioFile().with(yamlKeys{
				"load": "[{qps: 10, for: 1s}]", "thresholds": "{min_rate: 0%, p99: 1m}",
			}).String())
			found := u.run(exitFor[verdict], search...).capacity(verdict)
			if (found.QPS == 10) != (flaw == "") {
				t.Errorf("got %+v", found)
			}
		})
	}
}

// Redis runs each script, and its replies are lost, so buyers hold orders and payments that they were not told of.
func TestSaleUnderChaos(t *testing.T) {
	t.Parallel()
	u := everything.install(t, "")
	u.write("sale.yaml", everything.scenarioFile().with(yamlKeys{"load": "[{qps: 60, for: 2s}]"}).String())
	r := u.run(exitPass, onSale("chaos", "--fault", "reply-drop:cache@300ms+300ms")...).result().wantLanded()
	r.wantTested("no-wrong-item").wantTested("units-per-user").wantTested("one-order-per-request")
}

func TestSaleIsTriedByTheDoctor(t *testing.T) {
	t.Parallel()
	for _, kind := range []saleKind{hotItem, fullHouse, stockAtPayment} {
		u := kind.open(t, "")
		u.run(exitPass, "doctor", "--target", "target.yaml", "--setup", "--try").printsLine("won", "rule 1")
	}
}

// wantHunted expects a hunt to pass the sound shop, and to find the flaw as a violation of the invariant.
func (k saleKind) wantHunted(t *testing.T, flags string, flaw saleshop.Flaw, invariant string) {
	t.Run(k.name+"/sound", func(t *testing.T) {
		t.Parallel()
		k.install(t, "").hunt(exitPass, flags)
	})
	t.Run(k.name+"/"+string(flaw), func(t *testing.T) {
		t.Parallel()
		h := k.install(t, flaw).hunt(exitFail, flags+" "+shortWait)
		for _, f := range h.Findings {
			if slices.Contains(f.Invariants, invariant) && f.Reproduced == 3 {
				return
			}
		}
		t.Errorf("want %s, 3 times; got %+v", invariant, h.Findings)
	})
}

// The soak has every kind of trial, and items and payments too.
func TestSaleOfSeatsIsHunted(t *testing.T) {
	t.Parallel()
	fullHouse.withOnlyPurchases().wantHunted(t, "--only race", saleshop.RacyBuy, "one-order-per-seat")
}

// The soak has every kind of trial, and one-time links and queued buys too.
func TestAHuntSendsABuyAgainAfterALostReply(t *testing.T) {
	t.Parallel()
	keys := resentKeys.withOnlyPurchases()
	u := keys.install(t, saleshop.StoresKeyLater)
	h := u.hunt(exitFail, "--resends --only reply-lost "+shortWait)
	if f := h.Findings[0]; len(h.Findings) != 1 || f.Flaw != "resend" || f.Reproduced != 3 ||
		!slices.Equal(f.Invariants, []string{"one-order-per-request"}) || f.Calls[0] != 2 {
		t.Errorf("want one finding, from call 2, which stores the order; got %+v\nin %+v", h.Findings, h.Calls)
	}
	finding, err := filepath.EvalSymlinks(u.path("runs/latest/findings/1"))
	u.must(err)
	keys.install(t, "").hunt(exitPass, "--replay "+finding)
}

func (k saleKind) withOnlyPurchases() saleKind {
	k.target = yamlKeys{"pay": "", "cancel": ""}
	return k
}

func TestSaleStockIsReadForEachItemByEveryProbe(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "shop.db")
	db, err := sql.Open("sqlite", "file:"+path+"?_pragma=journal_mode(wal)&_pragma=synchronous(off)&_pragma=busy_timeout(30000)")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	wantStockOfEachItem(t, "sqlite:"+path, db)
}

// wantStockOfEachItem has ids with every sign that one may have, and one that is a number.
func wantStockOfEachItem(t *testing.T, dbURL string, db *sql.DB) {
	redisURL, cache := testenv.Redis(t)
	check := func(_ any, err error) {
		if err != nil {
			t.Error(err)
		}
	}
	stocks := map[string]int64{"hot": 10, "sku:a/b-c_d.e": 200, "7": 300}
	check(db.Exec("CREATE TABLE stock (item VARCHAR(20), units INT)"))
	for item := range stocks {
		check(db.Exec(fmt.Sprintf("INSERT INTO stock VALUES ('%s', 0)", item)))
	}
	kind := hotItem
	kind.sale = `items: {hot: 10, "sku:a/b-c_d.e": 200, 7: 300}`
	kind.rules.OnStock = func(item string, left int) {
		check(cache.HSet(t.Context(), "stock", item, left).Result())
		check(db.Exec(fmt.Sprintf("UPDATE stock SET units = %d WHERE item = '%s'", left, item)))
	}
	probes := yamlKeys{
		"redis":   `{redis: "` + redisURL + `", command: [HGET, stock, "{{item}}"]}`,
		"sum":     `{redis: "` + redisURL + `", sum: [[HGET, stock, "{{item}}"]]}`,
		"sql":     `{db: "` + dbURL + `", sql: "SELECT units FROM stock WHERE item = {{item}}"}`,
		"quoted":  `{db: "` + dbURL + `", sql: "SELECT units FROM stock WHERE item = '{{item}}'"}`,
		"http":    `{http: "/stock?item={{item}}"}`,
		"command": `{run: "curl -fsS --noproxy '*' $SHOP_URL/stock?item={{item}}"}`,
	}
	kind.target = yamlKeys{"audit": "{orders: {http: /orders}, stock: {" +
		strings.ReplaceAll(strings.TrimSpace(probes.String()), "\n", ", ") + "}}"}
	r := kind.open(t, "").run(exitPass, onSale("run")...).result().wantTested("counts-reconcile")
	for item, initial := range stocks {
		for probe := range probes {
			got := r.Stock.Items[item]
			left, read := got.Remaining[probe]
			r.want(read && got.Sold > 0 && left == initial-got.Sold, []any{"the stock of", item, "from", probe}, got)
		}
	}
}
