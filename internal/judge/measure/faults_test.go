package measure

import (
	"cmp"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
)

func stored(at time.Duration, orders int64) history.Sample {
	return history.Sample{At: at, Orders: &orders}
}

// sale is ten seconds of buys, one every 10 ms, that win unless a change says otherwise.
// Its fault lasts from 2 s to 3 s.
type sale struct {
	history.History
	audit    history.Audit
	findings invariant.Findings
	requests []history.Request
}

func effectOf(t *testing.T, change func(*sale)) FaultEffect {
	t.Helper()
	s := &sale{findings: invariant.Findings{StockLastsUntil: never}}
	s.Generator = &history.Generator{Ended: 10 * time.Second}
	s.Faults = []history.Fault{{Start: 2000 * ms, Struck: 2009 * ms, Healed: 3000 * ms, Ready: 3000 * ms}}
	for at := time.Duration(0); at < s.Generator.Ended; at += 10 * ms {
		s.requests = append(s.requests, buy(at, history.Won))
	}
	change(s)
	s.Requests = history.InMemory(s.requests)
	effects, err := FaultEffects(&s.History, s.audit, s.findings)
	if err != nil {
		t.Fatal(err)
	}
	return effects[0]
}

// answer gives an outcome to so many of every hundred buys from one time until another, in milliseconds.
func (s *sale) answer(from, to, percent int, outcome history.Outcome) {
	for i := from / 10; i < to/10; i++ {
		if (i+1)*percent/100 > i*percent/100 {
			s.requests[i].Outcome, s.requests[i].Final = outcome, outcome
		}
	}
}

// hold keeps back the replies from one time until another.
func (s *sale) hold(from, to int) {
	for i := from / 10; i < to/10; i++ {
		s.requests[i].Answered, s.requests[i].Resolved = time.Duration(to)*ms, time.Duration(to)*ms
	}
}

func TestRecoveryIsTheEndOfTheLastOutage(t *testing.T) {
	slowInject := func(s *sale) {
		s.Faults[0] = history.Fault{Start: 2000 * ms, Struck: 4999 * ms, Healed: 5000 * ms, Ready: 5300 * ms}
	}
	for name, c := range map[string]struct {
		change func(*sale)
		want   time.Duration
	}{
		"no outage":                 {func(*sale) {}, 2 * ms},
		"errors until the heal":     {func(s *sale) { s.answer(2000, 3000, 100, history.Unknown) }, 1001 * ms},
		"one server of two is down": {func(s *sale) { s.answer(2000, 3000, 50, history.NotSent) }, 1001 * ms},
		"a pause":                   {func(s *sale) { s.hold(2000, 2400) }, 400 * ms},
		"a pause that begins late":  {func(s *sale) { s.hold(2500, 4000) }, 2000 * ms},
		"a slow inject that kills": {func(s *sale) {
			slowInject(s)
			s.answer(2010, 5300, 100, history.NotSent)
		}, 3301 * ms},
		"a slow inject that pauses":      {func(s *sale) { slowInject(s); s.hold(2010, 4900) }, 2900 * ms},
		"a slow inject that is harmless": {slowInject, 2 * ms},
		"one item is throttled while another is sold out": {func(s *sale) {
			s.findings.Items = []invariant.ItemFindings{{StockLastsUntil: never, Buyers: 500}, {Buyers: 500}}
			s.answer(2000, 5000, 100, history.Throttled)
			for i := 1; i < len(s.requests); i += 2 {
				s.requests[i].Choice, s.requests[i].Outcome, s.requests[i].Final = 1, history.SoldOut, history.SoldOut
			}
		}, 3001 * ms},
		"a second outage":            {func(s *sale) { s.answer(6000, 7000, 100, history.Unknown) }, 5001 * ms},
		"stray errors":               {func(s *sale) { s.answer(0, 10_000, 4, history.Unknown) }, 2 * ms},
		"a guard throttles most":     {func(s *sale) { s.answer(3000, 10_000, 90, history.Throttled) }, 2 * ms},
		"a service that only queues": {func(s *sale) { s.answer(0, 10_000, 100, history.Queued) }, 2 * ms},
		"sold out": {func(s *sale) {
			s.answer(4000, 10_000, 100, history.SoldOut)
			s.findings.StockLastsUntil = 4000 * ms
		}, 2 * ms},
		"the outage of a later fault": {func(s *sale) {
			s.Faults = append(s.Faults,
				history.Fault{Start: 6000 * ms, Struck: 6000 * ms, Healed: 7000 * ms, Ready: 7000 * ms})
			s.answer(6000, 7000, 100, history.Unknown)
		}, 2 * ms},
		"a crash a moment later":     {func(s *sale) { s.answer(2100, 10_000, 100, history.NotSent) }, never},
		"a crash after the load":     {func(s *sale) { s.audit.Down = "refused" }, never},
		"most buys time out":         {func(s *sale) { s.answer(4000, 10_000, 90, history.Unknown) }, never},
		"sold_out with stock left":   {func(s *sale) { s.answer(2100, 10_000, 100, history.SoldOut) }, never},
		"everyone is rejected later": {func(s *sale) { s.answer(5000, 10_000, 100, history.Rejected) }, never},
	} {
		if got := *cmp.Or(effectOf(t, c.change).Recovery, new(never)); got != c.want {
			t.Errorf("%s: recovered in %s, want %s", name, got, c.want)
		}
	}
}

func TestErrorsAndThePromotion(t *testing.T) {
	got := effectOf(t, func(s *sale) {
		s.Faults[0].Promoted = new(2400 * ms)
		s.answer(1900, 2500, 100, history.Unknown)
		s.answer(2500, 2600, 100, history.Duplicate)
		s.answer(8000, 8010, 100, history.Unknown)
	})
	if got.Errors != 50 || *got.Resumed != 2601*ms {
		t.Errorf("%d errors, selling again at %s; want 50 and 2.601s", got.Errors, *got.Resumed)
	}
}

func TestTrace(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*sale)
		want   bool
	}{
		"nothing":          {func(*sale) {}, false},
		"a moment's stall": {func(s *sale) { s.hold(2400, 2700) }, false},
		"errors as before": {func(s *sale) { s.answer(0, 10_000, 4, history.Unknown) }, false},
		"errors":           {func(s *sale) { s.answer(2000, 2100, 100, history.Unknown) }, true},
		"refusals":         {func(s *sale) { s.answer(2000, 3000, 100, history.Rejected) }, true},
		"a pause":          {func(s *sale) { s.hold(2000, 3000) }, true},
		"the backlog grew": {func(s *sale) {
			s.Samples = []history.Sample{{At: 2900 * ms, Backlog: new(int64(40))}}
		}, true},
		"orders had to wait": {func(s *sale) {
			s.findings.Wins, s.Samples = []time.Duration{2100 * ms}, []history.Sample{stored(2900*ms, 0)}
		}, true},
	} {
		if got := effectOf(t, c.change).Trace; got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWasLive(t *testing.T) {
	const at = 3000 * ms
	selling := func(wins ...time.Duration) invariant.Findings { return invariant.Findings{Wins: wins} }
	soldOut := func(wins ...time.Duration) invariant.Findings {
		return invariant.Findings{Wins: wins, SoldOut: &wins[len(wins)-1]}
	}
	for name, test := range map[string]struct {
		findings invariant.Findings
		samples  []history.Sample
		want     bool
	}{
		"nobody won":                 {want: false},
		"before the first win":       {selling(3100 * ms), nil, false},
		"amid wins":                  {soldOut(2900*ms, 3100*ms), nil, true},
		"the fault stopped the wins": {selling(2900 * ms), nil, true},
		"long after the last win":    {selling(1000 * ms), nil, false},
		"just sold out, all stored":  {soldOut(2900 * ms), []history.Sample{stored(3100*ms, 1)}, false},
		"sold out, orders on their way": {
			soldOut(100*ms, 200*ms), []history.Sample{{At: at}, stored(3100*ms, 1)}, true,
		},
		"sold out, caught up before": {
			soldOut(100*ms, 200*ms), []history.Sample{stored(300*ms, 1), stored(3100*ms, 2)}, false,
		},
		"only queued, orders flowing": {selling(), []history.Sample{stored(2900*ms, 5), stored(5000*ms, 9)}, true},
		"only queued, all stored":     {selling(), []history.Sample{stored(2900*ms, 5), stored(5000*ms, 5)}, false},
		"only queued, long idle": {
			selling(), []history.Sample{stored(500*ms, 5), stored(2900*ms, 5), stored(9000*ms, 6)}, false,
		},
	} {
		if got := WasLive(at, test.findings, test.samples); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
