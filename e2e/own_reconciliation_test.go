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
	const unlucky = "order 9007199254740998"
	for name, c := range map[string]struct {
		shop     shop.Options
		crowd    string
		violated []string
		prints   []string
	}{
		"concurrent checkouts both succeed": {
			shop.Options{Flaw: shop.LastUnitSoldTwice}, "",
			[]string{"no-negative-stock", "no-oversell", "counts-reconcile"}, []string{"21 units promised and 21 in live orders, of a stock of 20"},
		},
		"repeated clicks drain the cache": {
			shop.Options{Flaw: shop.ClicksDrainCache}, ", clicks: 4",
			[]string{"counts-reconcile", "no-undersell"}, []string{"does not add up in 1 store", "cache: 0 left", "expected 20"},
		},
		"a crash between the stock script and the publish": {
			shop.Options{Flaw: shop.CrashBeforePublish}, "",
			[]string{"counts-reconcile", "no-undersell"}, []string{"1 unit left that nobody can buy", "cache: 0 left + 19 sold = 19, expected 20"},
		},
		"one order deducted twice": {
			shop.Options{Flaw: shop.DeductedTwice, Stock: 100}, "",
			[]string{"counts-reconcile"}, []string{"ledger: 39 left + 60 sold = 99, expected 100"},
		},
		"a cancellation returns stock never taken": {
			shop.Options{Flaw: shop.CancelReturnsExtra, Stock: 100}, ", cancels: 100%",
			[]string{"counts-reconcile"}, []string{"ledger: 120 left + 20 sold = 140, expected 100"},
		},
		"a sold-out flag outlives a restock": {
			shop.Options{Flaw: shop.StickySoldOut}, ", cancels: 100%",
			[]string{"no-undersell"}, []string{"20 units left that nobody can buy", "late buyers were still told sold_out"},
		},
		"a refusal for an order that is then stored": {
			shop.Options{Flaw: shop.RefusedYetStored, StoreEvery: time.Millisecond}, "",
			[]string{"no-phantom-order"}, []string{"19 won, 20 stored", unlucky},
		},
		"one lost order hidden by one extra": {
			shop.Options{Flaw: shop.StoredForAnother}, "",
			[]string{"no-lost-order", "no-phantom-order"}, []string{"20 won, 20 stored, 1 missing", unlucky, "buyer 999999"},
		},
		"an acknowledged cancellation is forgotten": {
			shop.Options{Flaw: shop.CancelIgnored}, ", cancels: 100%",
			[]string{"cancellation-final"}, []string{"20 orders live after being cancelled"},
		},
		"an acknowledged payment is forgotten": {
			shop.Options{Flaw: shop.PaymentNotStored}, ", pays: 100%",
			[]string{"payment-final"}, []string{"1 payment did not end as a paid order", "paid, and the order is unpaid"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			crowd := yamlKeys{"crowd": "{users: 40" + c.crowd + "}"}
			k := newShopkeeper(t, c.shop).scenario(crowd)
			k.rehearse(exitFail).prints(c.prints...)
			k.wantViolated(c.violated...)

			c.shop.Flaw = shop.Sound // the same rehearsal must not blame a shop without the flaw
			newShopkeeper(t, c.shop).scenario(crowd).rehearse(exitPass)
		})
	}
}

func TestOwnQueryThatCanHideOrdersGetsAWarning(t *testing.T) {
	t.Parallel()
	folding := strings.Replace(shopTarget["audit"], "SELECT id", "SELECT DISTINCT id", 1)
	newShopkeeper(t, shop.Options{}).target(yamlKeys{"audit": folding}).rehearse(exitPass).complains("DISTINCT can hide")
}

func TestOwnSlowWriterPasses(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ audit, settle string }{
		"with a backlog probe": {shopTarget["audit"], "{timeout: 1m}"},
		"without":              {"{" + shopOrders + ", " + shopStock + "}", "{quiet: 2s}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newShopkeeper(t, shop.Options{StoreEvery: 150 * time.Millisecond}) // in all, longer than the quiet time
			k.target(yamlKeys{"audit": c.audit}).scenario(yamlKeys{"settle": c.settle})
			k.rehearse(exitPass).prints("20 won, 20 stored, 0 missing", "win to ledger").complains("settle", "draining", "order lag")
			k.wantSoldOutAndSound("ledger", "cache")
		})
	}
}

func TestOwnHangingUpAfterTheCommitPasses(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{HangsUpEvery: 4})
	k.rehearse(exitPass).prints("15 won, 20 stored, 0 missing, 5 recovered", "5 x buy unknown: connection broken")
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
	k.rehearse(exitFail).prints("20 won, 19 stored, 1 missing")
	stored, buys := k.runFiles(), k.shop.Count("buys")

	k.run(exitFail, "audit", "--target", k.file).prints("FAIL", "no-lost-order", "1 missing")
	k.shop.Repair()
	k.run(exitPass, "audit", "--target", k.file).prints("PASS", "20 won, 20 stored, 0 missing")
	k.run(exitFail, "report").prints("1 missing")

	// Looking away is no repair.
	for lacks, audit := range map[string]string{
		"the orders":  shopStock + ", " + shopBacklog,
		"cache":       shopOrders + ", stock: {" + shopLedger + "}, " + shopBacklog,
		"the backlog": shopOrders + ", " + shopStock,
	} {
		k.target(yamlKeys{"audit": "{" + audit + "}"})
		k.run(exitInconclusive, "audit", "--target", k.file).prints(lacks + " could not be read: the run had this probe")
	}

	if !maps.Equal(stored, k.runFiles()) || k.shop.Count("buys") != buys || k.read("setups") != "ran\n" {
		t.Error("audit changed the run folder, sent a buy or ran setup")
	}
}
