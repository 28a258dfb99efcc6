package measure

import (
	"reflect"
	"testing"
	"time"

	"seckillctl/internal/check"
	"seckillctl/internal/history"
)

func stored(at time.Duration, orders int64) history.Sample {
	return history.Sample{At: at, Orders: &orders}
}

func TestFaultEffect(t *testing.T) {
	fault := history.Fault{Start: 1000 * ms, Struck: 1100 * ms, Promoted: new(2000 * ms), Ready: 3000 * ms}
	inFlight, payment := buy(1050*ms, history.Won), buy(1200*ms, history.Won)
	inFlight.Resolved, payment.Action = 1300*ms, history.Pay
	unrecovered := []history.Request{
		buy(500*ms, history.Unknown), inFlight, payment, buy(1400*ms, history.Unknown), buy(1500*ms, history.NotSent),
		buy(1600*ms, history.Throttled), buy(1700*ms, history.Queued), buy(3500*ms, history.Unknown),
	}
	if got := measured(t, 1, unrecovered, fault).Faults[0]; got != (FaultEffect{Errors: 2}) {
		t.Errorf("got %+v, want two errors and no recovery", got)
	}
	recovered := append([]history.Request{buy(2600*ms, history.Won), buy(2500*ms, history.Won), buy(1800*ms, history.SoldOut)}, unrecovered...)
	want := FaultEffect{Errors: 2, Recovered: new(1801 * ms), Resumed: new(2501 * ms)}
	if got := measured(t, 1, recovered, fault).Faults[0]; !reflect.DeepEqual(got, want) {
		t.Errorf("%d errors, recovered at %v, resumed at %v; want 2, %v, %v", got.Errors, got.Recovered, got.Resumed, want.Recovered, want.Resumed)
	}
}

func TestWasLive(t *testing.T) {
	const at = 3000 * ms
	selling := func(wins ...time.Duration) check.Findings { return check.Findings{Wins: wins} }
	soldOut := func(wins ...time.Duration) check.Findings {
		return check.Findings{Wins: wins, SoldOut: &wins[len(wins)-1]}
	}
	for name, test := range map[string]struct {
		findings check.Findings
		samples  []history.Sample
		want     bool
	}{
		"nobody won":                    {want: false},
		"before the first win":          {selling(3100 * ms), nil, false},
		"amid wins":                     {soldOut(2900*ms, 3100*ms), nil, true},
		"the fault stopped the wins":    {selling(2900 * ms), nil, true},
		"long after the last win":       {selling(1000 * ms), nil, false},
		"just sold out, all stored":     {soldOut(2900 * ms), []history.Sample{stored(3100*ms, 1)}, false},
		"sold out, orders on their way": {soldOut(100*ms, 200*ms), []history.Sample{{At: at}, stored(3100*ms, 1)}, true},
		"sold out, caught up before":    {soldOut(100*ms, 200*ms), []history.Sample{stored(300*ms, 1), stored(3100*ms, 2)}, false},
		"only queued, orders flowing":   {selling(), []history.Sample{stored(2900*ms, 5), stored(5000*ms, 9)}, true},
		"only queued, all stored":       {selling(), []history.Sample{stored(2900*ms, 5), stored(5000*ms, 5)}, false},
		"only queued, long idle":        {selling(), []history.Sample{stored(500*ms, 5), stored(2900*ms, 5), stored(9000*ms, 6)}, false},
	} {
		if got := WasLive(at, test.findings, test.samples); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
