package shards

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"seckillctl/internal/evidence/history"
)

const ms = time.Millisecond

// watch is a shard whose clock is ahead by so much, before a server whose Date header is stale by so much.
func watch(t *testing.T, index int, clockAhead, stale, roundTrip time.Duration) (shard *history.Shard) {
	synctest.Test(t, func(t *testing.T) {
		clock := history.Clock{Start: time.Now().Add(time.Hour - clockAhead)}
		time.Sleep(-clock.Now() - 3*time.Second)
		ticks, err := WatchTicks(t.Context(), func(context.Context, time.Time) (time.Time, error) {
			time.Sleep(roundTrip / 3)
			defer time.Sleep(roundTrip - roundTrip/3)
			return time.Now().Add(-stale).Truncate(time.Second), nil
		}, clock, 0)
		if err != nil {
			t.Fatal(err)
		}
		shard = &history.Shard{Part: history.Part{Index: index}, Ticks: ticks}
	})
	return shard
}

func TestTheBoundsEncloseTheTrueSkew(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		draw := func(name string, least, most int) time.Duration {
			return time.Duration(rapid.IntRange(least, most).Draw(t, name)) * ms
		}
		skew, stale, roundTrip := draw("skew", -10_000, 10_000), draw("stale", 0, 999), draw("round trip", 0, 200)
		bounds := ahead(watch(outer, 1, skew, stale, roundTrip).Ticks, watch(outer, 0, 0, stale, roundTrip).Ticks)
		if skew < bounds.Least || skew > bounds.Most {
			t.Fatalf("%v is outside %+v", skew, bounds)
		}
		if width := bounds.Most - bounds.Least; skew.Abs() < time.Second && width > 4*roundTrip+2*askEvery {
			t.Fatalf("the bounds are %v apart", width)
		}
	})
}

func TestClocksAreJudged(t *testing.T) {
	second := func(clockAhead, roundTrip time.Duration) *history.Shard {
		return watch(t, 1, clockAhead, 400*ms, roundTrip)
	}
	late, undated := second(0, ms), &history.Shard{Part: history.Part{Index: 1}, WhyNoTicks: "of this"}
	late.StartedLate = LateTolerance + ms
	for name, c := range map[string]struct {
		second         *history.Shard
		trust          bool
		doubt          string
		trusted, raced bool
	}{
		"close":                    {second: second(200*ms, ms)},
		"close needs no trust":     {second: second(0, ms), trust: true},
		"ahead":                    {second: second(300*ms, ms), doubt: "synchronise"},
		"behind":                   {second: second(-300*ms, ms), doubt: "synchronise"},
		"whole seconds apart":      {second: second(2*time.Second, ms), doubt: "synchronise"},
		"too slow to tell":         {second: second(0, 400*ms), doubt: "too slow to tell"},
		"no date":                  {second: undated, doubt: "not measured, since of this"},
		"no date, on trust":        {second: undated, trust: true, trusted: true},
		"two servers, on trust":    {second: watch(t, 1, 0, 900*ms, ms), trust: true, trusted: true},
		"too far apart for trust":  {second: second(5*time.Second, ms), trust: true, doubt: "synchronise"},
		"further apart than setup": {second: second(time.Minute, ms), doubt: "synchronise", raced: true},
		"late":                     {second: late, trust: true, doubt: "shard 1 started 501ms late"},
	} {
		first, merge := watch(t, 0, 0, 400*ms, ms), &history.Merge{Shards: make([]history.Joined, 2)}
		first.Lead = 10 * time.Second
		doubts := strings.Join(judgeClocks(merge, []*history.Shard{first, c.second}, c.trust), "\n")
		if !strings.Contains(doubts, c.doubt) || (doubts != "") != (c.doubt != "") ||
			merge.OutOfStep != (c.doubt != "") ||
			merge.Trusted != c.trusted || merge.SetupRaced != c.raced {
			t.Errorf("%s: doubts %q with %+v", name, doubts, merge)
		}
	}
}

func TestAMergeWithAWrongClockGoesByTheTarget(t *testing.T) {
	for _, wrongBy := range []time.Duration{0, time.Hour, -time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			const sinceStart = 90 * time.Second
			start := time.Now().Add(-sinceStart)
			targetStart := start.Add(wrongBy)
			first := &member{History: &history.History{Shard: &history.Shard{
				StartAt: targetStart, Ticks: []history.Tick{{Second: targetStart.Unix() - 1, After: -1010 * ms,
					By: -990 * ms}},
			}}}
			j := &Joined{Merge: history.Merge{Ended: 10 * time.Second}}
			err := j.setClock(t.Context(), first, func(context.Context, time.Time) (time.Time,
				error) {
				return targetStart.Add(sinceStart), nil
			}, false)
			if off := (j.Clock.Now() - sinceStart).Abs(); err != nil || off > j.AuditSkew || j.AuditSkew > 3100*ms ||
				wrongBy == 0 && off != 0 {
				t.Errorf("a clock that was wrong by %v is off by %v, and admits to %v: %v",
					wrongBy, off, j.AuditSkew, err)
			}
		})
	}
}
