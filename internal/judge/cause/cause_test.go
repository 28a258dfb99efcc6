package cause

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
)

const (
	ms      = time.Millisecond
	initial = 5000
	length  = 10 * time.Second
)

type change struct {
	at time.Duration
	by int64
}

// sale is made-up evidence. Its samples are taken from the changes to its stores.
type sale struct {
	history.History
	audit    history.Audit
	requests []history.Request
	changes  map[string][]change // by stock, or under "orders"
	gap      [2]time.Duration    // in which no store could be read
	readTime func() time.Duration
}

func newSale() *sale {
	return &sale{
		History: history.History{
			Run: history.Run{Sale: history.Sale{Stock: initial, PerUser: 1}}, Complete: true,
			Roster: history.Roster{Count: 10_000},
		},
		audit:   history.Audit{At: 3 * length, Settled: true, Orders: &history.Orders{HasState: true}},
		changes: map[string][]change{}, readTime: func() time.Duration { return 0 },
	}
}

// steady sells one unit every 10 ms, from 5 ms on. Win n has order n.
func steady() *sale {
	s := newSale()
	for at := 5 * ms; at < length; at += 10 * ms {
		s.store(s.ask(history.Won, 1, at, at+2*ms), history.Unpaid)
		s.move("redis", at+ms, -1)
		s.move("orders", at+ms, 1)
	}
	return s
}

func (s *sale) ask(outcome history.Outcome, quantity int, sent, answered time.Duration) history.Request {
	n := len(s.requests)
	r := history.Request{
		Seq: int64(n), Buyer: n, Quantity: quantity, Sent: sent, Answered: answered, Resolved: answered,
		Outcome: outcome, Final: outcome,
	}
	if outcome == history.Won {
		r.Order = strconv.Itoa(n)
	}
	s.requests = append(s.requests, r)
	return r
}

func (s *sale) follow(win history.Request, action history.Action, outcome history.Outcome, at time.Duration) {
	win.Action, win.Outcome, win.Final, win.Sent, win.Answered, win.Resolved = action, outcome, outcome, at, at+ms, at+ms
	s.requests = append(s.requests, win)
}

func (s *sale) store(r history.Request, state history.State) {
	id := strconv.Itoa(r.Buyer)
	s.audit.Orders.Rows = append(s.audit.Orders.Rows,
		history.Order{ID: id, Buyer: id, Quantity: r.Quantity, State: state})
}

func (s *sale) move(store string, at time.Duration, by int64) {
	s.changes[store] = append(s.changes[store], change{at, by})
}

func (s *sale) inject(part string, start, healed time.Duration) {
	s.Faults = append(s.Faults,
		history.Fault{Kind: "kill", Node: part, Start: start, Struck: start, Healed: healed, Ready: healed})
}

// lose removes the orders from one number until before another.
func (s *sale) lose(from, to int) {
	s.audit.Orders.Rows = slices.DeleteFunc(s.audit.Orders.Rows, func(o history.Order) bool {
		n, _ := strconv.Atoi(o.ID)
		return from <= n && n < to
	})
	delete(s.changes, "orders")
}

func (s *sale) find(t *testing.T) []Cause {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(s.changes)) {
		changes := slices.SortedFunc(slices.Values(s.changes[name]), func(a, b change) int {
			return cmp.Compare(a.at, b.at)
		})
		value := map[bool]int64{true: initial}[name != "orders"]
		for at := time.Duration(0); at < s.audit.At; at += 200 * ms {
			for ; len(changes) > 0 && changes[0].at <= at; changes = changes[1:] {
				value += changes[0].by
			}
			if s.gap[0] < at && at < s.gap[1] {
				continue
			}
			if at += s.readTime(); name == "orders" {
				s.Samples = append(s.Samples, history.Sample{At: at, Orders: new(value)})
			} else {
				s.Samples = append(s.Samples, history.Sample{At: at, Stock: map[string]int64{name: value}})
			}
		}
		if name != "orders" {
			s.audit.Stock = append(s.audit.Stock, history.Reading{Store: name, Value: value})
		}
	}
	s.Requests = history.InMemory(s.requests)
	findings, err := invariant.Check(&s.History, s.audit)
	if err != nil {
		t.Fatal(err)
	}
	return Find(&s.History, s.audit, &findings)
}

type figures = map[string]int64

type story struct {
	change   func(*sale)
	kind     Kind // of the only cause, or "" for none
	from, to time.Duration
	figures  figures
	words    string
}

func tell(t *testing.T, stories map[string]story) {
	for name, want := range stories {
		t.Run(name, func(t *testing.T) {
			s := steady()
			want.change(s)
			got := s.find(t)
			if want.kind == "" && got == nil {
				return
			}
			if len(got) != 1 || got[0].Kind != want.kind || got[0].From != want.from || got[0].To != want.to ||
				!maps.Equal(got[0].Figures, want.figures) || !strings.Contains(got[0].Sentence, want.words) {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestStoresThatMovedBackwards(t *testing.T) {
	// The readings at 2 s and 3 s have 100 wins between them.
	failover := func(back int64) func(*sale) {
		return func(s *sale) {
			s.inject("cache", 2100*ms, 2900*ms)
			s.gap = [2]time.Duration{2000 * ms, 3000 * ms}
			s.move("redis", 2500*ms, back)
		}
	}
	both := func(changes ...func(*sale)) func(*sale) {
		return func(s *sale) {
			for _, change := range changes {
				change(s)
			}
		}
	}
	cancel := func(count int) func(*sale) {
		return func(s *sale) {
			for n := range count {
				s.follow(s.requests[n], history.Cancel, history.Won, 2200*ms)
				s.audit.Orders.Rows[n].State = history.Cancelled
			}
		}
	}
	unknown := func(count int, sent time.Duration) func(*sale) {
		return func(s *sale) {
			for range count {
				s.ask(history.Unknown, 1, sent, sent+ms)
			}
		}
	}
	rose := figures{"before": 4800, "after": 4850, "unexplained": 50, "at_audit": 150}
	tell(t, map[string]story{
		"nothing": {change: failover(0)},
		"a rise": {
			failover(150), StockRose, 2000 * ms, 3000 * ms, rose,
			"during kill (cache) at 2.10 s, the stock in redis rose by 50, from 4,800 to 4,850",
		},
		"unknown buys during the gap explain no rise": {
			both(failover(150), unknown(500, 2200*ms)), StockRose, 2000 * ms, 3000 * ms, rose, "at least 150 units",
		},
		"a sample after the audit": {
			both(failover(150), func(s *sale) {
				s.Samples = []history.Sample{{At: s.audit.At + ms, Stock: map[string]int64{"redis": 4150}}}
			}), StockRose, 2000 * ms, 3000 * ms, rose, "",
		},
		"a rise that cancellations explain": {change: both(failover(150), cancel(150))},
		"a rise that they explain in part": {
			both(failover(150), cancel(20)), StockRose, 2000 * ms, 3000 * ms,
			figures{"before": 4800, "after": 4850, "unexplained": 30, "at_audit": 130}, "at least 30 more",
		},
		"reservations that came back": {
			change: both(failover(150), unknown(150, 1900*ms), func(s *sale) { s.move("redis", 1950*ms, -150) }),
		},
		"a rise in two steps": {
			func(s *sale) { s.move("redis", 11*time.Second, 7); s.move("redis", 11200*ms, 5) },
			StockRose, 10800 * ms, 11200 * ms,
			figures{"before": 4000, "after": 4012, "unexplained": 12, "at_audit": 12}, "11.20 s, the stock",
		},
		"one odd reading of a sum": {change: func(s *sale) { s.move("redis", 1990*ms, 60); s.move("redis", 2010*ms, -60) }},
		"a loss inside a fall": {
			failover(60), StockMissedWins, 2000 * ms, 3000 * ms,
			figures{"before": 4800, "after": 4760, "won": 100, "unexplained": 60, "at_audit": 60}, "fell by only 40",
		},
		"a store that catches up": {change: both(failover(60), func(s *sale) { s.move("redis", 12*time.Second, -60) })},
		"one that still may":      {change: both(failover(60), func(s *sale) { s.audit.Settled = false })},
		"a deduction that ran twice": {
			both(failover(-70), unknown(30, 2200*ms)), StockFellTooFar, 2000 * ms, 3000 * ms,
			figures{"before": 4800, "after": 4630, "explained": 130, "unexplained": 40, "at_audit": 40}, "fell by 170",
		},
		"a fall that unknown buys explain": {change: both(failover(-70), unknown(70, 2200*ms))},
		"a leak through the whole sale is no event": {change: func(s *sale) {
			for at := time.Second / 2; at < length; at += time.Second {
				s.move("redis", at, -3)
			}
		}},
		"orders that vanished": {
			both(failover(0), func(s *sale) { s.move("orders", 2500*ms, -130); s.move("orders", 5*time.Second, 130) }),
			OrdersFell, 2000 * ms, 3000 * ms, figures{"before": 200, "after": 170, "unexplained": 30}, "from 200 to 170",
		},
		"a history that was cut short": {change: both(failover(150), func(s *sale) { s.Complete = false })},
	})
}

func TestCasesThatClusterAtAFault(t *testing.T) {
	lost := func(start, healed time.Duration, orders ...int) func(*sale) {
		return func(s *sale) {
			s.inject("queue", start, healed)
			s.inject("api", 9500*ms, 9600*ms)
			for pair := range slices.Chunk(orders, 2) {
				s.lose(pair[0], pair[1])
			}
		}
	}
	tell(t, map[string]story{
		"all": {
			lost(2000*ms, 3000*ms, 210, 260), CasesCluster, 2107 * ms, 2597 * ms, figures{"in_window": 50, "cases": 50},
			"All 50 cases of no-lost-order happened between 2.11 s and 2.60 s, during kill (queue) at 2.00 s.",
		},
		"most": {
			lost(2000*ms, 3000*ms, 210, 260, 700, 707), CasesCluster, 2107 * ms, 2597 * ms,
			figures{"in_window": 50, "cases": 57}, "50 of the 57 cases",
		},
		"won just before": {
			lost(2000*ms, 3000*ms, 170, 200), CasesCluster, 1707 * ms, 1997 * ms, figures{"in_window": 30, "cases": 30},
			"just before kill (queue)",
		},
		"at the start of a long fault": {
			lost(1000*ms, 9000*ms, 100, 120), CasesCluster, 1007 * ms, 1197 * ms, figures{"in_window": 20, "cases": 20}, "",
		},
		"in a window that covers most of the sale": {change: lost(1000*ms, 8000*ms, 500, 560)},
		"far from every fault":                     {change: lost(2000*ms, 3000*ms, 600, 660)},
		"half of them":                             {change: lost(2000*ms, 3000*ms, 210, 260, 600, 650)},
		"too few to tell from chance":              {change: lost(2000*ms, 5000*ms, 400, 402)},
	})
}
