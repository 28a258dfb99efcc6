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
	"seckillctl/scenarios"
)

// puppet is a victim whose faults behave as their kinds say.
type puppet struct {
	broken  atomic.Int64
	readyAt time.Time
}

func (p *puppet) Strike(_ context.Context, fault scenarios.Fault) (Blow, error) {
	p.broken.Add(1)
	blow := Blow{Heal: func(ctx context.Context) error {
		p.broken.Add(-1)
		return ctx.Err()
	}}
	switch fault.Kind {
	case "misses":
		return blow, errors.New("it missed")
	case "harmless":
		blow.Confirm = func() error { return errors.New("nothing happened") }
	case "failover":
		blow.Promotion = func(ctx context.Context) error {
			sleep(ctx, 5*time.Second)
			return ctx.Err()
		}
	}
	return blow, nil
}

func (p *puppet) Ready(context.Context) error {
	if p.broken.Load() > 0 || time.Now().Before(p.readyAt) {
		return errors.New("not whole")
	}
	return nil
}

// wins rises once a second, once the victim is ready.
func (p *puppet) wins() int64 { return int64(max(time.Since(p.readyAt), 0) / time.Second) }

// perform runs the faults in virtual time, and returns their records by kind.
func perform(t *testing.T, interruptAt, readyAt time.Duration, sequences ...[]scenarios.Fault) map[string]history.Fault {
	records := map[string]history.Fault{}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), interruptAt)
		defer cancel()
		var mu sync.Mutex
		victim := &puppet{readyAt: time.Now().Add(readyAt)}
		run := Run{Victim: victim, Clock: history.Clock{Start: time.Now()}, Patience: 10 * time.Second, Say: t.Logf, Wins: victim.wins, Record: func(f history.Fault) {
			mu.Lock()
			defer mu.Unlock()
			records[f.Kind] = f
		}}
		if run.Perform(ctx, sequences); victim.broken.Load() != 0 {
			t.Errorf("%d faults were left unhealed", victim.broken.Load())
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
	if long.Start != time.Second || short.Start != 2*time.Second || short.Healed != 3*time.Second || long.Healed != 61*time.Second {
		t.Errorf("%+v", got)
	}
	if short.Ready < long.Healed || short.Problem != "" {
		t.Errorf("the short fault must wait for the long one without running out of patience: %+v", short)
	}
}

func TestASequenceWaitsForThePromotionAndForTheNextWin(t *testing.T) {
	got := perform(t, time.Hour, 9*time.Second, append(alone("failover", 1, 1), alone("next", 3, 1)...))
	if first := got["failover"]; *first.Promoted != 6*time.Second || first.Healed != 6*time.Second || got["next"].Start != 10*time.Second {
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

func TestAVictimThatNeverReturnsIsNamed(t *testing.T) {
	if got := perform(t, time.Hour, time.Hour, alone("kill", 1, 1))["kill"]; got.Problem != "the target was not ready after it: not whole" {
		t.Errorf("%+v", got)
	}
}

func TestAnInterruptHealsAtOnceAndStrikesNoMore(t *testing.T) {
	got := perform(t, 2*time.Second, 0, alone("failover", 1, 60), alone("later", 3, 1))
	if len(got) != 1 || got["failover"].Healed != 2*time.Second || got["failover"].Problem != "" {
		t.Errorf("%+v", got)
	}
}
