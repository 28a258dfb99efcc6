package e2e

import (
	"os"
	"strings"
	"testing"

	"seckillctl/e2e/internal/shop"
	"seckillctl/internal/platform/testenv"
)

// wantSoldOutAndSound expects a sale of 20 whose stock and orders were all checked.
func (k *shopkeeper) wantSoldOutAndSound(stores ...string) {
	k.Helper()
	for _, id := range []string{
		"no-oversell", "one-order-per-user", "counts-reconcile", "no-lost-order", "no-phantom-order", "no-undersell",
	} {
		k.wantInvariant(id, "held")
	}
	r := k.report()
	if r.Orders.Live != 20 || r.Outcomes["unknown"] != 0 || r.Load.NotSent != 0 {
		k.Errorf("orders %+v, outcomes %v, load %+v", r.Orders, r.Outcomes, r.Load)
	}
	for _, store := range stores {
		if left, read := r.Stock.Remaining[store]; !read || left != 0 {
			k.Errorf("want nothing left in %s, got %v", store, r.Stock.Remaining)
		}
	}
}

func TestOwnExampleSyncJSON(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Stock: 3}).example("sync-json") // its setup restocks
	k.rehearse(exitPass).result().wantOrders(20, 20, 0)
	k.wantSoldOutAndSound("ledger")

	r := k.run(exitPass, "run", examplePath(t, "sync-json", "pay-and-cancel.yaml"), "--target", k.file).result()
	r.want(r.Orders.Stored > r.Orders.Live, "cancelled orders", r.Orders)
	k.wantSoldOutAndSound("ledger")
	k.wantInvariant("payment-final", "held")
}

func TestOwnExampleTokenFile(t *testing.T) {
	t.Parallel()
	file, err := os.ReadFile(examplePath(t, "token-file", "tokens.csv"))
	var tokens []string
	for row := range strings.FieldsSeq(string(file)) {
		_, token, _ := strings.Cut(row, ",")
		tokens = append(tokens, token)
	}
	if err != nil || strings.Count(string(file), "\r\n") != len(tokens) {
		t.Fatalf("want one buyer on each line, with CRLF as JMeter writes it (%v)", err)
	}
	url, db := testenv.MariaDB(t)
	k := newShopkeeper(t, shop.Options{Ledger: db, Tokens: tokens}).example("token-file")
	k.env = append(k.env, "SHOP_DB="+url)
	k.scenario(yamlKeys{"crowd": "{users: 40, clicks: 2}", "load": "[{qps: 400, for: 200ms}]"})
	r := k.rehearse(exitPass).result().wantOrders(20, 20, 0)
	r.want(r.Outcomes["sold_out"] > 0 && r.Outcomes["duplicate"] > 0, "sold_out and duplicate", r.Outcomes)
	k.wantSoldOutAndSound("ledger")

	buys := k.shop.Count("buys")
	k.rehearse(exitCannotRun).complains("fresh", "20 orders", "ledger", "0 units")
	if now := k.shop.Count("buys"); now != buys {
		t.Errorf("a stale sale got %d buys", now-buys)
	}
}

func TestOwnExampleOneTimeLink(t *testing.T) {
	t.Parallel()
	k := newLinkShopkeeper(t, shop.Options{})
	r := k.rehearse(exitPass).result().wantOrders(20, 20, 0).wantBacklog(0)
	r.wantOutcome("queued", 20).wantOutcome("sold_out", 20)
	k.wantSoldOutAndSound("ledger", "cache")
	if raw := k.shop.Redis.HGet(t.Context(), "sale:7", "stock").Val(); raw != "-20" {
		t.Errorf("the counter is %s; only one below zero puts floor to the test", raw)
	}
}
