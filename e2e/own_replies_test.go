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
	k.rehearse(exitInconclusive, "--settle", "2s").prints("INCONCLUSIVE", "20 queued buys were polled and never resolved", "0 won, 20 stored")
}

func TestOwnMostlyUnmatchedRepliesAreInconclusive(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Stock: 10})
	k.target(yamlKeys{"buy": strings.Replace(shopTarget["buy"], "contains: sold_out", "contains: out_of_stock", 1)})
	k.rehearse(exitInconclusive).prints("no rule matches 30 of the 40 replies", `30 x buy unknown: no rule matches the reply, status 409: {"error":"sold_out"}`)
	k.wantViolated()
}

func TestOwnPaymentsThatNoRuleMatchesAreInconclusive(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Flaw: shop.PaymentNotStored}).scenario(yamlKeys{"crowd": "{users: 40, pays: 100%}"})
	k.target(yamlKeys{"pay": strings.Replace(shopTarget["pay"], "status: 200", "status: 204", 1)})
	k.rehearse(exitInconclusive).prints("payment-final is unknown", "20 x pay unknown")
}

func TestOwnFailingPrepareIsNotSent(t *testing.T) {
	t.Parallel()
	k := newLinkShopkeeper(t, shop.Options{LinkFailsEvery: 4})
	k.rehearse(exitPass).prints("10 x buy not_sent: prepare failed", "status 503", "no link today")
	if r := k.report(); r.Load.Scheduled != 40 || r.Load.NotSent != 10 || r.Outcomes["unknown"] != 0 || k.shop.Count("buys") != 30 {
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
