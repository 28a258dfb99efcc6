package e2e

import (
	"encoding/pem"
	"strings"
	"testing"

	"seckillctl/e2e/internal/shop"
)

func TestOwnQueuedThatNeverResolvesIsInconclusive(t *testing.T) {
	t.Parallel()
	k := newLinkShopkeeper(t, shop.Options{Flaw: shop.ResultNeverTold})
	r := k.rehearse(exitInconclusive, "--settle", "2s").result()
	r.wantOutcome("queued", 20).wantOrders(0, 20, 0).wantReason("20", "queued", "poll", "--settle")
}

func TestOwnMostlyUnmatchedRepliesAreInconclusive(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Stock: 10})
	k.target(yamlKeys{"buy": strings.Replace(shopTarget["buy"], "contains: sold_out", "contains: out_of_stock", 1)})
	k.rehearse(exitInconclusive).result().wantReason("rule", "30", "40").wantErrors(errorGroup{
		count: 30, action: "buy", outcome: "unknown", cause: "no rule matches the reply",
		status: 409, reply: `{"error":"sold_out"}`,
	})
	k.wantViolated()
}

func TestOwnPaymentsThatNoRuleMatchesAreInconclusive(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Flaw: shop.PaymentNotStored})
	k.scenario(yamlKeys{"crowd": "{users: 40, pays: 100%}"})
	k.target(yamlKeys{"pay": strings.Replace(shopTarget["pay"], "status: 200", "status: 204", 1)})
	r := k.rehearse(exitInconclusive).result().wantInvariant("payment-final", "unknown")
	r.wantErrors(errorGroup{count: 20, action: "pay", outcome: "unknown"})
}

func TestOwnFailingPrepareIsNotSent(t *testing.T) {
	t.Parallel()
	k := newLinkShopkeeper(t, shop.Options{LinkFailsEvery: 4})
	r := k.rehearse(exitPass).result().wantOutcome("unknown", 0).wantErrors(errorGroup{
		count: 10, action: "buy", outcome: "not_sent", cause: "prepare failed", reply: "no link today",
	})
	r.want(mentions(r.Errors[0].Reply, "503"), "the status of the prepare step", r.Errors)
	if r.Load.Scheduled != 40 || r.Load.NotSent != 10 || k.shop.Count("buys") != 30 {
		t.Errorf("the shop got %d buys; load %+v, outcomes %v", k.shop.Count("buys"), r.Load, r.Outcomes)
	}
}

func TestOwnTLSWithACustomCA(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{TLS: true})
	k.rehearse(exitCannotRun).complains("certificate")
	k.wantNoLoad()

	k.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: k.shop.Certificate().Raw})))
	k.target(yamlKeys{"tls": "{ca: ca.pem}"}).rehearse(exitPass)
	k.wantSoldOutAndSound("ledger", "cache")
}
