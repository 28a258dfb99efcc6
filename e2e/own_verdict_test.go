package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
)

func auditWith(old, changed string) yamlKeys {
	return yamlKeys{"audit": strings.Replace(shopTarget["audit"], old, changed, 1)}
}

func isBuy(r *http.Request) bool { return r.URL.Path == "/api/sales/7/orders" }

// refuseAfter lets so many of some requests through, and answers the rest with a status.
func refuseAfter(allowed int64, which func(*http.Request) bool, status int) shop.Gateway {
	var seen atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) bool {
		refuse := which(r) && seen.Add(1) > allowed
		if refuse {
			w.WriteHeader(status)
		}
		return refuse
	}
}

// buyWithRule adds a rule to the shop's buy step.
func buyWithRule(rule string) string {
	return strings.Replace(shopTarget["buy"], "outcomes: [", "outcomes: ["+rule+", ", 1)
}

func TestOwnOneOrderIDForAllFails(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Flaw: shop.OneIDForAll}).target(auditWith("id AS order_id", "1 AS order_id"))
	k.rehearse(exitFail)
	k.wantViolated("unique-order-id")
}

func TestOwnPaddedOrderIDsMatch(t *testing.T) {
	t.Parallel()
	newShopkeeper(t, shop.Options{}).target(auditWith("id AS order_id", "'000' || id AS order_id")).rehearse(exitPass)

	k := newShopkeeper(t, shop.Options{}).target(auditWith("id AS order_id", "'NO-' || id AS order_id"))
	k.rehearse(exitInconclusive).result().wantInvariant("no-lost-order", "unknown", "order id", `"NO-`)
}

func TestOwnPaidOrderNeedsAPaymentOrTheKey(t *testing.T) {
	t.Parallel()
	paidAtOnce := auditWith("THEN 'unpaid'", "THEN 'paid'")
	k := newShopkeeper(t, shop.Options{}).target(paidAtOnce)
	k.rehearse(exitFail).result().wantInvariant("payment-final", "violated", "sale.paid_elsewhere")

	allowed := paidAtOnce.with(yamlKeys{"sale": "{stock: 20, paid_elsewhere: true}"})
	newShopkeeper(t, shop.Options{}).target(allowed).rehearse(exitPass)
}

func TestOwnRejectedPaymentsDoNotPass(t *testing.T) {
	t.Parallel()
	isPayment := func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/pay") }
	k := newShopkeeper(t, shop.Options{Gateway: refuseAfter(1, isPayment, http.StatusPaymentRequired)})
	pay := strings.Replace(shopTarget["pay"], "outcomes: [", "outcomes: [{is: rejected, status: 402}, ", 1)
	k.target(yamlKeys{"pay": pay})
	k.scenario(yamlKeys{"crowd": "{users: 40, pays: 100%}"})
	k.rehearse(exitInconclusive).result().wantReason("pay", "19", "20")
}

func TestOwnWrongBuyerIsFoundOnceTheIDColumnIsNamed(t *testing.T) {
	t.Parallel()
	rehearse := func(exit int, users, header string, row func(id int, token string) string) *shopkeeper {
		tokens, file := make([]string, 50), header
		for i := range tokens {
			tokens[i] = fmt.Sprintf("token-of-buyer-%02d", i)
			file += row(70_000+i, tokens[i]) + "\n"
		}
		k := newShopkeeper(t, shop.Options{Flaw: shop.StoredForAnother, Tokens: tokens})
		k.write("users.csv", file)
		k.target(yamlKeys{"login": "", "users": users}).rehearse(exit)
		return k
	}
	both := func(id int, token string) string { return fmt.Sprint(id, ",", token) }
	rehearse(exitInconclusive, "{file: users.csv}", "uid,token\n", both).report().wantReason("users.id", "uid")
	rehearse(exitFail, "{file: users.csv, id: uid}", "uid,token\n", both).
		wantViolated("no-lost-order", "no-phantom-order")
	tokenOnly := func(_ int, token string) string { return token }
	rehearse(exitPass, "{file: users.csv}", "token\n", tokenOnly).report().wantReason("not check", "users.id")
}

func TestOwnRefusalsWithStockLeftDoNotPass(t *testing.T) {
	t.Parallel()
	for _, outcome := range []string{"rejected", "closed", "throttled"} {
		k := newShopkeeper(t, shop.Options{Gateway: refuseAfter(2, isBuy, http.StatusForbidden)})
		k.target(yamlKeys{"audit": "{" + shopStock + "}", "buy": buyWithRule("{is: " + outcome + ", status: 403}")})
		k.rehearse(exitInconclusive)
		k.wantInvariant("no-undersell", "unknown")
	}
}

func TestOwnClosedInsideTheWindowFails(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Gateway: refuseAfter(2, isBuy, http.StatusForbidden)})
	k.target(yamlKeys{
		"sale": "{stock: 20, closes: 10m}", "audit": "{" + shopStock + "}",
		"buy": buyWithRule("{is: closed, status: 403}"),
	})
	k.rehearse(exitFail)
	k.wantInvariant("sale-window", "violated")
}

func TestOwnQuietTimeIsWaitedOutDespiteAnEmptyBacklog(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).scenario(yamlKeys{"settle": "{quiet: 4s}"})
	// A run that trusted the empty backlog would have settled within the first second.
	run := k.start("run", "sale.yaml", "--target", k.file).awaitPhaseAt("settle", time.Second)
	// A clean-up job of the shop removes an order.
	_, err := k.shop.Ledger.Exec("DELETE FROM orders WHERE id = (SELECT MIN(id) FROM orders)")
	k.must(err)
	run.wait(exitFail).result().wantViolations("no-lost-order", 1)
	if left := k.leftovers(); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestOwnReportSaysWhatWasNotExercised(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Stock: 100})
	k.rehearse(exitPass)
	for _, invariant := range k.report().Invariants {
		needsCompetition := []string{"no-negative-stock", "no-oversell", "one-order-per-user"}
		want := invariant.Status == "held" && !slices.Contains(needsCompetition, invariant.ID)
		if *invariant.Exercised != want {
			t.Errorf("40 buyers ask once for 100 units: %+v", invariant)
		}
	}
}
