package chaos

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
	"seckillctl/scenarios"
)

// fakeSystem is a system whose faults behave as their kinds say.
type fakeSystem struct {
	broken  atomic.Int64
	readyAt time.Time
}

func (p *fakeSystem) Inject(_ context.Context, fault scenarios.Fault) (Injection, error) {
	p.broken.Add(1)
	injection := Injection{Heal: func(ctx context.Context) error {
		p.broken.Add(-1)
		return ctx.Err()
	}}
	switch fault.Kind {
	case "misses":
		return injection, errors.New("it missed")
	case "harmless":
		injection.Confirm = func() error { return errors.New("nothing happened") }
	case "failover":
		injection.Promotion = func(ctx context.Context) error {
			wait.Sleep(ctx, 5*time.Second)
			return ctx.Err()
		}
	}
	return injection, nil
}

func (p *fakeSystem) Ready(context.Context) error {
	if p.broken.Load() > 0 || time.Now().Before(p.readyAt) {
		return errors.New("not whole")
	}
	return nil
}

// wins rises once a second, once the system is ready.
func (p *fakeSystem) wins() int64 { return int64(max(time.Since(p.readyAt), 0) / time.Second) }

// perform runs the faults in virtual time, and returns their records by kind.
func perform(t *testing.T, interruptAt, readyAt time.Duration, sequences ...[]scenarios.Fault) map[string]history.Fault {
	records := map[string]history.Fault{}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), interruptAt)
		defer cancel()
		var mu sync.Mutex
		system := &fakeSystem{readyAt: time.Now().Add(readyAt)}
		run := Runner{System: system, Clock: history.Clock{Start: time.Now()}, ReadyTimeout: 10 * time.Second}
		run.Say, run.Wins = t.Logf, system.wins
		run.Record = func(f history.Fault) {
			mu.Lock()
			defer mu.Unlock()
			records[f.Kind] = f
		}
		if run.Perform(ctx, sequences); system.broken.Load() != 0 {
			t.Errorf("%d faults were left unhealed", system.broken.Load())
		}
	})
	return records
}

func alone(kind string, at, length int) []scenarios.Fault {
	return []scenarios.Fault{{Kind: kind, At: seconds(at), For: seconds(length)}}
}

func TestOverlappingFaultsKeepTheirTimes(t *testing.T) {
	got := perform(t, time.Hour, 0, alone("long", 1, 60), alone("short", 2, 1))
	long, short := got["long"], got["short"]
	if long.Start != time.Second || short.Start != 2*time.Second || short.Healed != 3*time.Second ||
		long.Healed != 61*time.Second {
		t.Errorf("%+v", got)
	}
	if short.Ready < long.Healed || short.Problem != "" {
		t.Errorf("the short fault must wait for the long one without timing out: %+v", short)
	}
}

func TestASequenceWaitsForThePromotionAndForTheNextWin(t *testing.T) {
	got := perform(t, time.Hour, 9*time.Second, append(alone("failover", 1, 1), alone("next", 3, 1)...))
	if first := got["failover"]; *first.Promoted != 6*time.Second || first.Healed != 6*time.Second ||
		got["next"].Start != 10*time.Second {
		t.Errorf("%+v", got)
	}
}

func TestAFaultWithoutEffectIsNotConfirmed(t *testing.T) {
	got := perform(t, time.Hour, 0, alone("misses", 1, 1), alone("harmless", 1, 1), alone("sound", 1, 1))
	for kind, problem := range map[string]string{"misses": "it missed", "harmless": "nothing happened", "sound": ""} {
		if got[kind].Problem != problem || got[kind].Confirmed != (problem == "") {
			t.Errorf("%+v", got[kind])
		}
	}
}

func TestASystemThatNeverReturnsIsNamed(t *testing.T) {
	if got := perform(t, time.Hour, time.Hour,
		alone("kill", 1, 1))["kill"]; got.Problem != "the target was not ready after it: not whole" {
		t.Errorf("%+v", got)
	}
}

func TestAnInterruptHealsAtOnceAndInjectsNoMore(t *testing.T) {
	got := perform(t, 2*time.Second, 0, alone("failover", 1, 60), alone("later", 3, 1))
	if len(got) != 1 || got["failover"].Healed != 2*time.Second || got["failover"].Problem != "" {
		t.Errorf("%+v", got)
	}
}

type formerSystem struct{ *fakeSystem }

func (f formerSystem) Strike(ctx context.Context, fault scenarios.Fault) (Blow, error) {
	return f.Inject(ctx, fault)
}

func TestTheFormerNamesStillInjectAndHeal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got history.Fault
		system := &fakeSystem{readyAt: time.Now().Add(5 * time.Second)}
		run := Run{Victim: formerSystem{system}, Clock: history.Clock{Start: time.Now()}, Patience: time.Minute}
		run.Say, run.Record = t.Logf, func(f history.Fault) { got = f }
		run.Perform(t.Context(), [][]scenarios.Fault{alone("kill", 1, 1)})
		if !got.Confirmed || got.Healed != 2*time.Second || got.Ready != 5*time.Second || system.broken.Load() != 0 {
			t.Errorf("%+v", got)
		}
	})
}
