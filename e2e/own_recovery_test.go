package e2e

import (
	"net/http"
	"os"
	"testing"

	"seckillctl/e2e/internal/shop"
)

// newFlakyShopkeeper has a shop whose buys go to broken while the file "broken" exists, and one fault, "break".
func newFlakyShopkeeper(t *testing.T, fault, thresholds string, broken http.HandlerFunc) *shopkeeper {
	var k *shopkeeper
	k = newShopkeeper(t, shop.Options{Stock: 105, Gateway: func(w http.ResponseWriter, r *http.Request) bool {
		if _, err := os.Stat(k.path("broken")); err != nil || !isBuy(r) {
			return false
		}
		broken(w, r)
		return true
	}})
	k.target(yamlKeys{"faults": "{break: " + fault + "}", "audit": "{" + shopStock + "}"})
	return k.scenario(yamlKeys{
		"crowd": "{users: 200}", "load": "[{qps: 30, for: 6s}]", "client": "{connections: 64, timeout: 1s}",
		"thresholds": "{min_rate: 0%" + thresholds + "}",
	})
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

const breaks = "inject: touch broken, confirm: test -e broken"

func (k *shopkeeper) wantNoRecovery() {
	k.Helper()
	report := k.report()
	if report.Faults[0].Recovery != nil {
		k.Errorf("recovered in %s", report.Faults[0].Recovery)
	}
	for _, moment := range report.Timeline {
		if moment.What == "ready" {
			k.Errorf("ready at %s", moment.At)
		}
	}
}

func TestOwnServiceThatNeverAnswersAgainDoesNotPass(t *testing.T) {
	t.Parallel()
	hang := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	k := newFlakyShopkeeper(t, "{"+breaks+", heal: 'true'}", "", hang)
	k.run(exitInconclusive, k.chaosArgs("break@1s+100ms")...).result().wantLanded("break").wantReason("break", "served")
	k.wantNoRecovery()
}

func TestOwnWrongSoldOutIsNoRecovery(t *testing.T) {
	t.Parallel()
	soldOut := func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "sold_out", http.StatusConflict) }
	k := newFlakyShopkeeper(t, "{"+breaks+", heal: 'true'}", ", recovery: 1s", soldOut)
	k.run(exitFail, k.chaosArgs("break@1s+100ms")...)
	k.wantNoRecovery()
}

func TestOwnCrashAfterTheHealIsNoRecovery(t *testing.T) {
	t.Parallel()
	const crashesLater = "{inject: 'true', confirm: 'true', heal: '(sleep 0.5; touch broken) &'}"
	k := newFlakyShopkeeper(t, crashesLater, ", recovery: 1s", hangUp)
	k.run(exitFail, k.chaosArgs("break@1s+100ms")...)
	k.wantNoRecovery()
}

func TestOwnRecoveryCountsFromTheStartOfInject(t *testing.T) {
	t.Parallel()
	k := newFlakyShopkeeper(t, "{inject: 'touch broken; sleep 2', heal: rm broken}", ", recovery: 1s", hangUp)
	k.run(exitFail, k.chaosArgs("break@1s+100ms")...)
	fault := k.report().Faults[0]
	if fault.Recovery == nil || *fault.Recovery < 2000 || !fault.Landed || !fault.Unconfirmed {
		t.Errorf("got %+v", fault)
	}
}

func TestOwnFaultThatDoesNothingDidNotLand(t *testing.T) {
	t.Parallel()
	k := newFlakyShopkeeper(t, "{inject: 'true'}", "", hangUp)
	r := k.run(exitInconclusive, k.chaosArgs("break@1s+2s")...).result().wantNotLanded("faults.break.confirm")
	r.want(r.Faults[0].Unconfirmed, "an unconfirmed fault", r.Faults)
}

func TestOwnOverlappingUsesOfAFaultEachLastTheirTime(t *testing.T) {
	t.Parallel()
	k := newFlakyShopkeeper(t, "{"+breaks+", heal: rm broken}", ", error_rate_outside_faults: 0%", hangUp)
	k.run(exitPass, append(k.chaosArgs("break@1s+2s"), "--fault", "break@1200ms+200ms")...)
	for _, fault := range k.report().Faults {
		if fault.Recovery == nil || fault.At+*fault.Recovery < 3000 {
			t.Errorf("got %+v, want an outage until 3 s", fault)
		}
	}
}
