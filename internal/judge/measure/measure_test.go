package measure

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

const ms = time.Millisecond

func buy(at time.Duration, outcome history.Outcome) history.Request {
	return history.Request{
		Scheduled: at, Sent: at, Answered: at + ms, Resolved: at + ms, Outcome: outcome, Final: outcome,
	}
}

func measured(t *testing.T, stages int, requests []history.Request) *Figures {
	t.Helper()
	f, err := Measure(&history.History{Requests: history.InMemory(requests)},
		scenarios.Scenario{Load: make([]scenarios.Stage, stages)})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func near(got, want float64) bool { return math.Abs(got-want) <= want/200 }

func TestOnlyScheduledBuysAreCountedByTheirFirstReply(t *testing.T) {
	polled, second, late, payment := buy(0, history.Queued), buy(0, history.Unknown), buy(0, history.Won),
		buy(0, history.Won)
	polled.Final, second.Stage, late.Late, payment.Action = history.Won, 1, true, history.Pay
	f := measured(t, 2, []history.Request{buy(0, history.Won), buy(0, history.NotSent), polled, second, late, payment})

	want := [history.OutcomeLimit]int64{history.Won: 1, history.Queued: 1, history.Unknown: 1, history.NotSent: 1}
	if f.Total.Outcomes != want {
		t.Errorf("outcomes %v, want %v", f.Total.Outcomes, want)
	}
	got := [...]int64{
		f.Total.Scheduled(), f.Total.Sent(), f.Total.Errors(), f.Total.AllLatency().TotalCount(),
		f.Stages[1].Scheduled(), f.LateRequests, f.LateWon,
	}
	if want := [...]int64{4, 3, 2, 3, 1, 1, 1}; got != want {
		t.Errorf("scheduled, sent, errors, latencies, second stage, late, late won = %v, want %v", got, want)
	}
}

func TestLatencyCountsFromTheScheduledTime(t *testing.T) {
	slow, endless := buy(0, history.Won), buy(0, history.Unknown)
	slow.Sent, slow.Answered = 900*ms, 1000*ms
	f := measured(t, 1, []history.Request{slow, buy(0, history.SoldOut)})
	endless.Answered = 2 * ceiling
	for name, test := range map[string]struct {
		microseconds int64
		want         time.Duration
	}{
		"latency of wins":     {f.Total.Latency[history.Won].Max(), time.Second},
		"latency of sold_out": {f.Total.Latency[history.SoldOut].Max(), ms},
		"service time":        {f.Service.Max(), 100 * ms},
		"send lag":            {f.SendLag.Max(), 900 * ms},
		"beyond the ceiling":  {measured(t, 1, []history.Request{endless}).Total.AllLatency().Max(), ceiling},
	} {
		if !near(float64(test.microseconds), float64(test.want.Microseconds())) {
			t.Errorf("%s is %d µs, want %s", name, test.microseconds, test.want)
		}
	}
}

func TestErrorsAreGroupedWithinALimit(t *testing.T) {
	var requests []history.Request
	unmatched := func(reply string) {
		r := buy(0, history.Unknown)
		r.Cause, r.Status, r.Reply = history.ReplyUnmatched, 500, reply
		requests = append(requests, r)
	}
	for n := range 200 {
		unmatched(fmt.Sprint("deadlock in transaction ", n))
	}
	for n := range maxErrorGroups + 100 {
		unmatched(strings.Repeat("x", n+1))
	}
	groups := measured(t, 1, requests).Errors
	var total int64
	for _, group := range groups {
		total += group.Count
	}
	if len(groups) > maxErrorGroups+1 || total != int64(len(requests)) {
		t.Errorf("%d groups hold %d of %d errors", len(groups), total, len(requests))
	}
	if first := groups[0]; first.Count != 200 || first.Example != requests[0].Reply {
		t.Errorf("the largest group is %+v", first)
	}
}

func TestUnreadableHistoryIsAnError(t *testing.T) {
	h := &history.History{Requests: func(func(*history.Request)) error { return history.ErrDamaged }}
	if _, err := Measure(h, scenarios.Scenario{}); !errors.Is(err, history.ErrDamaged) {
		t.Errorf("got %v, want the history's error", err)
	}
}
