package finding

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"seckillctl/internal/judge"
)

// queuedShop has an api that runs a script and publishes, and a writer that acknowledges before it commits.
func queuedShop(trials ...Trial) *Hunt {
	h := &Hunt{Trials: Trials{List: trials}}
	for i, c := range []struct {
		from, command string
		effect        Effect
	}{
		{"api", "EVALSHA", Commits}, {"api", "XADD", Publishes},
		{"writer", "XREADGROUP", Receives}, {"writer", "XACK", Acknowledges}, {"writer", "INSERT", Writes},
		{"writer", "COMMIT", Commits},
	} {
		h.Calls = append(h.Calls, Call{
			ID: i + 1, Action: Purchase, Signature: Signature{From: c.from, To: "store"}, Command: c.command, Effect: c.effect,
		})
	}
	return h
}

func failed(call int, kind Kind, variant Variant, invariants ...string) Trial {
	return Trial{Call: call, Kind: kind, Variant: variant, Result: Result{Status: Failed, Told: "won", Invariants: invariants}}
}

func TestEachWindowIsOneFindingWithItsOwnFlaw(t *testing.T) {
	h := queuedShop(
		failed(6, RequestLost, "", "counts-reconcile", "no-lost-order"), failed(4, Crash, "", "no-lost-order"),
		failed(2, RequestLost, "", "counts-reconcile"), failed(1, Race, LastUnit, "no-oversell"),
		failed(1, Crash, "", "counts-reconcile"), failed(5, ReplyLost, "", "no-lost-order"),
		failed(1, Race, SameBuyer, "no-oversell", "one-order-per-user"), Trial{Call: 3, Result: Result{Status: Passed}},
	)
	var got []string
	for _, w := range h.Windows() {
		f := h.Add(w)
		got = append(got, fmt.Sprint(f.Flaw, f.Calls, f.Kinds))
	}
	want := []string{
		"check-then-insert[1] [race]", "check-then-update[1] [race]",
		"early-acknowledgement[4 5 6] [crash reply-lost request-lost]", "two-writes[1 2] [crash request-lost]",
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAResendIsBlamedOnlyWhereTheTrialWithoutItPasses(t *testing.T) {
	for want, h := range map[Flaw]*Hunt{
		"two-writes": queuedShop(failed(1, Crash, "", "counts-reconcile"), failed(1, Crash, Resend, "counts-reconcile")),
		"resend": queuedShop(
			failed(1, Crash, Resend, "one-order-per-request"), failed(2, Race, Resend, "one-order-per-request")),
	} {
		if windows := h.Windows(); len(windows) != 1 || h.Add(windows[0]).Flaw != want {
			t.Errorf("want one finding of %s; got %v and %+v", want, windows, h.Findings)
		}
	}
}

func TestTheAcknowledgementOfARelayIsNotBlamedForItsConsumer(t *testing.T) {
	h := &Hunt{Trials: Trials{List: []Trial{failed(3, Crash, "", "no-lost-order"), failed(6, Crash, "", "no-lost-order")}}}
	for i, c := range []struct {
		to, command string
		effect      Effect
	}{
		{"cache", "XREADGROUP", Receives}, {"mq", "basic.publish", Publishes}, {"cache", "XACK", Acknowledges},
		{"mq", "basic.deliver", Receives}, {"mq", "basic.ack", Acknowledges}, {"db", "INSERT", Writes}, {"db", "COMMIT", Commits},
	} {
		h.Calls = append(h.Calls, Call{ID: i + 1, Signature: Signature{From: "api", To: c.to}, Command: c.command, Effect: c.effect})
	}
	if windows := h.Windows(); len(windows) != 1 || !strings.Contains(h.Add(windows[0]).Cause, "(basic.ack on mq)") {
		t.Errorf("got %v and %+v", windows, h.Findings)
	}
}

func TestOneFlawThatBothOtherBuyersMeetIsOneFinding(t *testing.T) {
	h := queuedShop(failed(1, Race, LastUnit, "counts-reconcile", "no-oversell"), failed(1, Race, OtherBuyer, "counts-reconcile"))
	if windows := h.Windows(); len(windows) != 1 || h.Add(windows[0]).Flaw != "check-then-update" {
		t.Errorf("got %v and %+v", windows, h.Findings)
	}
}

func TestAWindowNeedsATrialThatWasWaitedOut(t *testing.T) {
	hurried := failed(4, Crash, "", "no-lost-order")
	hurried.CutShort = true
	if _, found := queuedShop(hurried).Witness(Window{0}); found {
		t.Error("a trial that was cut short is a witness")
	}
	if at, found := queuedShop(hurried, failed(5, Crash, "", "no-lost-order")).Witness(Window{0, 1}); !found || at != 1 {
		t.Errorf("the witness is %d", at)
	}
}

func TestOnlyAHuntWhoseEveryTrialPassedPasses(t *testing.T) {
	for want, lists := range map[judge.Verdict][][]Status{
		judge.Pass:         {{Passed, Passed}},
		judge.Fail:         {{Passed, Failed}, {Failed, NotRun}},
		judge.Inconclusive: {{}, {Passed, NotRun}, {Passed, Inconclusive}, {Passed, ""}},
	} {
		for _, statuses := range lists {
			h := queuedShop()
			for _, status := range statuses {
				h.Trials.List = append(h.Trials.List, Trial{Call: 1, Result: Result{Status: status}})
			}
			if h.Conclude(); h.Verdict != want {
				t.Errorf("%q gave %s", statuses, h.Verdict)
			}
			h.Doubts = []string{"it was interrupted"}
			if h.Conclude(); h.Verdict == judge.Pass {
				t.Errorf("%q passed with a doubt", statuses)
			}
		}
	}
}

func TestARivalThatWaitedForALockJoinsTheWindowThatItMetByLuck(t *testing.T) {
	lucky, sure := failed(1, Race, LastUnit, "no-oversell"), failed(6, Race, LastUnit, "no-oversell")
	lucky.RivalWaited, sure.HoldsCall = true, true
	for want, h := range map[string]*Hunt{
		"early-unlock[6]": queuedShop(lucky, sure), "check-then-update[1]": queuedShop(lucky),
	} {
		windows := h.Windows()
		if f := h.Add(windows[0]); len(windows) != 1 || fmt.Sprint(f.Flaw, f.Calls) != want {
			t.Errorf("want only %s, got %d findings, starting with %+v", want, len(windows), f)
		}
	}
}
