package settle

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

const (
	quiet   = 5 * time.Second
	timeout = time.Minute
)

var limits = scenarios.Settle{Quiet: scenarios.Duration(quiet), Timeout: scenarios.Duration(timeout)}

// stores gives what an audit finds, so long after the wait began.
type stores func(elapsed time.Duration) history.Audit

func movingFor(d time.Duration) stores {
	return func(elapsed time.Duration) history.Audit {
		return history.Audit{Stock: []history.Reading{{Store: "ledger", Value: int64(min(elapsed, d))}}}
	}
}

func (s stores) with(change func(*history.Audit, time.Duration)) stores {
	return func(elapsed time.Duration) history.Audit {
		audit := s(elapsed)
		change(&audit, elapsed)
		return audit
	}
}

func (s stores) backlog(reading history.Reading) stores {
	return s.with(func(a *history.Audit, _ time.Duration) { a.Backlog = &reading })
}

func (s stores) downFor(d time.Duration) stores {
	return s.with(func(a *history.Audit, elapsed time.Duration) {
		if elapsed < d {
			a.Down = "connection refused"
		}
	})
}

func TestUntil(t *testing.T) {
	still, empty := movingFor(0), history.Reading{}
	for name, test := range map[string]struct {
		stores     stores
		usersQuiet bool
		interrupt  time.Duration
		settled    bool
		after      time.Duration
	}{
		"no probes": {stores: func(time.Duration) history.Audit { return history.Audit{} },
			settled: true},
		"an empty backlog, seen twice": {stores: still.backlog(empty), settled: true, after: auditEvery},
		"an empty backlog, stores moving": {stores: movingFor(time.Second).backlog(empty), settled: true,
			after: time.Second + auditEvery},
		"no backlog probe": {stores: still, settled: true, after: quiet},
		"quiet counts from the last move": {stores: movingFor(8 * time.Second), settled: true,
			after: 8*time.Second + quiet},
		"a stuck backlog": {stores: still.backlog(history.Reading{Value: 3}), settled: true,
			after: timeout + auditEvery},
		"an unread backlog is not empty": {stores: still.backlog(history.Reading{Error: "refused"}), settled: true,
			after: timeout + auditEvery},
		"a writer that is 20 s behind": {settled: true, after: 20*time.Second + auditEvery,
			stores: still.with(func(a *history.Audit, elapsed time.Duration) {
				if a.Backlog = new(empty); elapsed < 20*time.Second {
					a.Backlog.Value = 7
				}
			})},
		"the user's quiet time": {stores: still.backlog(empty), usersQuiet: true, settled: true,
			after: quiet},
		"the user's quiet time, begun late": {stores: movingFor(timeout - time.Second).backlog(empty),
			usersQuiet: true, settled: true, after: timeout - time.Second + quiet},
		"the user's quiet time never comes": {stores: movingFor(time.Hour).backlog(empty), usersQuiet: true,
			after: timeout + auditEvery},
		"a draining backlog": {settled: true, after: 9*time.Second + auditEvery,
			stores: still.with(func(a *history.Audit, elapsed time.Duration) {
				a.Backlog = &history.Reading{Value: int64(max(9*time.Second-elapsed, 0))}
			})},
		"a probe that fails at first": {settled: true, after: time.Second + auditEvery,
			stores: still.backlog(empty).with(func(a *history.Audit, elapsed time.Duration) {
				if elapsed < time.Second {
					a.Stock[0].Error = "refused"
				}
			})},
		"moving at the timeout":        {stores: movingFor(time.Hour), after: timeout + auditEvery},
		"too briefly quiet at the end": {stores: movingFor(timeout - time.Second), after: timeout + auditEvery},
		"a target that comes back": {stores: still.downFor(20 * time.Second), settled: true,
			after: 20*time.Second + quiet},
		"a target that never comes back": {stores: still.backlog(empty).downFor(time.Hour), settled: true,
			after: timeout + auditEvery},
		"interrupted": {stores: still, interrupt: 1100 * time.Millisecond,
			after: 1100 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				if test.interrupt > 0 {
					time.AfterFunc(test.interrupt, cancel)
				}
				start := time.Now()
				var last history.Audit
				limits := limits
				limits.AlwaysQuiet = test.usersQuiet
				got := until(ctx, limits, always, func() history.Audit {
					last = test.stores(time.Since(start))
					return last
				})
				if took := time.Since(start); got.Settled != test.settled || took != test.after {
					t.Errorf("settled %v after %s, want %v after %s", got.Settled, took, test.settled, test.after)
				}
				if !got.Agrees(last) || got.Down != last.Down {
					t.Errorf("got %+v, want the last audit, %+v", got, last)
				}
			})
		})
	}
}

func always(history.Audit) bool { return true }

func TestAnEmptyBacklogIsNotBelievedAgainstTheBooks(t *testing.T) {
	for name, c := range map[string]struct {
		orders int
		left   int64
		after  time.Duration
	}{"all is there": {2, 8, auditEvery}, "an order is under way": {1, 9, quiet},
		"a deduction is under way": {2, 9, quiet}} {
		synctest.Test(t, func(t *testing.T) {
			start, rows := time.Now(), slices.Repeat([]history.Order{{Quantity: 1}}, c.orders)
			got := until(t.Context(), limits, Owed{Sale: history.Sale{Stock: 10}, Orders: 2}.metBy, func() history.Audit {
				return history.Audit{Orders: &history.Orders{Rows: rows}, Stock: []history.Reading{{Value: c.left}},
					Backlog: &history.Reading{}}
			})
			if !got.Settled || time.Since(start) != c.after {
				t.Errorf("%s: settled %v after %s", name, got.Settled, time.Since(start))
			}
		})
	}
}

func TestSlowAuditDoesNotCountAsQuiet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var lastBegan time.Duration
		got := until(t.Context(), limits, always, func() history.Audit {
			lastBegan = time.Since(start)
			time.Sleep(2 * quiet)
			return movingFor(0)(0)
		})
		if firstEnded := 2 * quiet; !got.Settled || lastBegan < firstEnded+quiet {
			t.Errorf("settled %v on an audit begun at %s, too soon after the first ended at %s",
				got.Settled, lastBegan, firstEnded)
		}
	})
}
