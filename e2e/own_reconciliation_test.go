package e2e

import (
	"maps"
	"strings"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
)

func TestOwnFlawsAreCaughtByTheRightInvariant(t *testing.T) {
	t.Parallel()
	const affected = "9007199254740998" // the id of the order that a flaw affects
	for name, c := range map[string]struct {
		shop     shop.Options
		crowd    string
		violated []string
		facts    func(*runReport)
	}{
		"concurrent checkouts both succeed": {
			shop.Options{Flaw: shop.LastUnitSoldTwice}, "",
			[]string{"no-negative-stock", "no-oversell", "counts-reconcile"},
			func(r *runReport) {
				r.wantOrders(21, 21, 0).wantStock("ledger", -1, 21).wantViolations("no-oversell", 1, "21", "20")
			},
		},
		"repeated clicks drain the cache": {
			shop.Options{Flaw: shop.ClicksDrainCache}, ", clicks: 4",
			[]string{"counts-reconcile", "no-undersell"},
			func(r *runReport) {
				r.wantViolations("counts-reconcile", 1).wantCase("counts-reconcile", "cache", "20")
				r.wantStock("cache", 0, r.Orders.Won)
			},
		},
		"a crash between the stock script and the publish": {
			shop.Options{Flaw: shop.CrashBeforePublish}, "",
			[]string{"counts-reconcile", "no-undersell"},
			func(r *runReport) { r.wantViolations("no-undersell", 1).wantStock("cache", 0, 19) },
		},
		"one order deducted twice": {
			shop.Options{Flaw: shop.DeductedTwice, Stock: 100}, "",
			[]string{"counts-reconcile"},
			func(r *runReport) { r.wantStock("ledger", 39, 60) },
		},
		"a cancellation returns stock never taken": {
			shop.Options{Flaw: shop.CancelReturnsExtra, Stock: 100}, ", cancels: 100%",
			[]string{"counts-reconcile"},
			func(r *runReport) { r.wantStock("ledger", 120, 20) },
		},
		"a sold-out flag outlives a restock": {
			shop.Options{Flaw: shop.StickySoldOut}, ", cancels: 100%",
			[]string{"no-undersell"},
			func(r *runReport) { r.wantViolations("no-undersell", 20).wantCase("no-undersell", "sold_out") },
		},
		"a refusal for an order that is then stored": {
			shop.Options{Flaw: shop.RefusedYetStored, StoreEvery: time.Millisecond}, "",
			[]string{"no-phantom-order"},
			func(r *runReport) {
				phantom := r.wantOrders(19, 20, 0).Invariants[r.invariant("no-phantom-order")].Examples
				r.want(len(phantom) == 1 && phantom[0].Order == affected, affected, phantom)
			},
		},
		"one lost order hidden by one extra": {
			shop.Options{Flaw: shop.StoredForAnother}, "",
			[]string{"no-lost-order", "no-phantom-order"},
			func(r *runReport) {
				lost := r.wantOrders(20, 20, 1).Invariants[r.invariant("no-lost-order")].Examples
				r.want(len(lost) == 1 && lost[0].Order == affected, affected, lost)
				phantom := r.Invariants[r.invariant("no-phantom-order")].Examples
				r.want(len(phantom) == 1 && phantom[0].Buyer == "999999", "the other buyer", phantom)
			},
		},
		"an acknowledged cancellation is forgotten": {
			shop.Options{Flaw: shop.CancelIgnored}, ", cancels: 100%",
			[]string{"cancellation-final"},
			func(r *runReport) { r.wantViolations("cancellation-final", 20) },
		},
		"an acknowledged payment is forgotten": {
			shop.Options{Flaw: shop.PaymentNotStored}, ", pays: 100%",
			[]string{"payment-final"},
			func(r *runReport) { r.wantViolations("payment-final", 1).wantCase("payment-final", "unpaid") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			crowd := yamlKeys{"crowd": "{users: 40" + c.crowd + "}"}
			k := newShopkeeper(t, c.shop).scenario(crowd)
			r := k.rehearse(exitFail).result()
			c.facts(r.want(r.Stock.Initial == int64(k.shop.Stock), k.shop.Stock, r.Stock))
			k.wantViolated(c.violated...)

			c.shop.Flaw = shop.Sound // the same rehearsal must not blame a shop without the flaw
			newShopkeeper(t, c.shop).scenario(crowd).rehearse(exitPass)
		})
	}
}

func TestOwnQueryThatCanHideOrdersGetsAWarning(t *testing.T) {
	t.Parallel()
	folding := strings.Replace(shopTarget["audit"], "SELECT id", "SELECT DISTINCT id", 1)
	k := newShopkeeper(t, shop.Options{}).target(yamlKeys{"audit": folding})
	k.rehearse(exitPass).complains("DISTINCT", "orders")
}

func TestOwnSlowWriterPasses(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ audit, settle string }{
		"with a backlog probe": {shopTarget["audit"], "{timeout: 1m}"},
		"without":              {"{" + shopOrders + ", " + shopStock + "}", "{quiet: 2s}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Storing all the orders takes longer than the quiet time.
			k := newShopkeeper(t, shop.Options{StoreEvery: 150 * time.Millisecond})
			k.target(yamlKeys{"audit": c.audit}).scenario(yamlKeys{"settle": c.settle})
			r := k.rehearse(exitPass).showsProgress("settle", "draining", "order lag").result().wantOrders(20, 20, 0)
			r.want(r.Orders.Lag != nil, "an order lag", r.Orders)
			k.wantSoldOutAndSound("ledger", "cache")
		})
	}
}

func TestOwnHangingUpAfterTheCommitPasses(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{HangsUpEvery: 4})
	r := k.rehearse(exitPass).result().wantOrders(15, 20, 0)
	r.want(r.Orders.Recovered == 5, "5 recovered", r.Orders)
	r.wantErrors(errorGroup{count: 5, action: "buy", outcome: "unknown", cause: "connection broken"})
	if buys := k.shop.Count("buys"); buys != 40 {
		t.Errorf("the shop got %d buys from 40 requests; none may be sent again", buys)
	}
}

func TestOwnClosingIdleConnectionsPasses(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{IdleTimeout: 500 * time.Millisecond})
	k.scenario(yamlKeys{"load": "[{burst: 10}, {qps: 0, for: 2s}, {burst: 30}]"})
	k.rehearse(exitPass)
	k.wantSoldOutAndSound("ledger", "cache")
	if k.shop.Count("idle closes") == 0 {
		t.Error("the shop closed no idle connection")
	}
}

func TestOwnAuditPassesAfterARepairAndChangesNothing(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Flaw: shop.PublishLost}).target(yamlKeys{"setup": "echo ran >> setups"})
	k.rehearse(exitFail).result().wantOrders(20, 19, 1)
	stored, buys := k.runFiles(), k.shop.Count("buys")

	k.runJSON(exitFail, "audit", "--target", k.file).result().wantOrders(20, 19, 1).wantViolations("no-lost-order", 1)
	k.shop.Repair()
	k.runJSON(exitPass, "audit", "--target", k.file).result().wantOrders(20, 20, 0)
	k.runJSON(exitFail, "report").result().wantOrders(20, 19, 1)

	// To remove a probe from the target file is not a repair.
	for lacks, audit := range map[string]string{
		"orders":  shopStock + ", " + shopBacklog,
		"cache":   shopOrders + ", stock: {" + shopLedger + "}, " + shopBacklog,
		"backlog": shopOrders + ", " + shopStock,
	} {
		k.target(yamlKeys{"audit": "{" + audit + "}"})
		k.runJSON(exitInconclusive, "audit", "--target", k.file).result().wantReason(lacks, "this probe", "target file")
	}

	if !maps.Equal(stored, k.runFiles()) || k.shop.Count("buys") != buys || k.read("setups") != "ran\n" {
		t.Error("audit changed the run folder, sent a buy or ran setup")
	}
}
