package invariant

import (
	"strconv"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

// Buyers, by position in the roster. Late buyers come from firstLate on.
const (
	ann = iota
	bob
	cat
	firstLate = 50
)

const (
	firstUser = 1000
	replyTime = 10 * time.Millisecond
	payWithin = 10 * time.Second
)

// sale builds a history and its audit. Each request takes the clock forward. Unless a story says otherwise, there are
// two units, one per buyer, and a settled audit whose stock agrees with the orders.
type sale struct {
	history.History
	audit    history.Audit
	requests []*history.Request
	now      time.Duration
	lateCame int

	miscount  int64 // added to what the store should read
	stateless bool  // the orders probe has no state column
}

func newSale() *sale {
	return &sale{
		History: history.History{
			Run:    history.Run{Sale: history.Sale{Stock: 2, PerUser: 1}},
			Roster: history.Roster{Count: 100, First: firstUser}, Late: &history.LateSale{Cap: 20}, Complete: true,
		},
		audit: history.Audit{Orders: &history.Orders{}, Stock: []history.Reading{{Store: "ledger"}}, Settled: true},
	}
}

func user(buyer int) string { return strconv.Itoa(firstUser + buyer) }

func (s *sale) add(r history.Request, outcome history.Outcome) *history.Request {
	r.Scheduled, r.Sent = s.now, s.now
	s.now += replyTime
	r.Answered, r.Resolved, r.Outcome, r.Final = s.now, s.now, outcome, outcome
	s.requests = append(s.requests, &r)
	return &r
}

// ask is a buy of one unit. An empty id means that the reply gave none.
func (s *sale) ask(buyer int, outcome history.Outcome, id string) *history.Request {
	return s.add(history.Request{Seq: int64(len(s.requests)), Buyer: buyer, Quantity: 1, Order: id}, outcome)
}

func (s *sale) win(buyer int, id string) *history.Request { return s.ask(buyer, history.Won, id) }

// store adds a row. The pointer is good until the next one.
func (s *sale) store(buyer int, id string, state history.State) *history.Order {
	s.audit.Orders.Rows = append(s.audit.Orders.Rows,
		history.Order{ID: id, Buyer: user(buyer), Quantity: 1, State: state})
	return &s.audit.Orders.Rows[len(s.audit.Orders.Rows)-1]
}

// sell is a win whose order ends in the given state.
func (s *sale) sell(buyer int, id string, state history.State) *history.Request {
	s.store(buyer, id, state)
	return s.win(buyer, id)
}

// follow pays for a win or cancels it.
func (s *sale) follow(win *history.Request, action history.Action, outcome history.Outcome) {
	s.add(history.Request{
		Seq: win.Seq, Action: action, Late: win.Late, Buyer: win.Buyer, Quantity: win.Quantity, Choice: win.Choice,
		Order: win.Order,
	}, outcome)
}

func (s *sale) pay(win *history.Request)    { s.follow(win, history.Pay, history.Won) }
func (s *sale) cancel(win *history.Request) { s.follow(win, history.Cancel, history.Won) }

func (s *sale) wait(d time.Duration) { s.now += d }

// expire lets the time to pay run out for every order so far.
func (s *sale) expire() {
	s.Run.Sale.PayWithin = payWithin
	s.wait(payWithin)
}

func (s *sale) window(opens, closes time.Duration) { s.Clock.Opens, s.Clock.Closes = &opens, &closes }

func (s *sale) left() int64 {
	left := int64(s.Run.Sale.Stock)
	if s.audit.Orders.Readable() {
		for _, units := range s.Run.Sale.Sold(s.audit.Orders) {
			left -= units
		}
	}
	return left
}

// noteLateSale records what is left for the late buyers.
func (s *sale) noteLateSale() {
	if s.Late.At, s.Late.Units = s.now, s.left(); s.Run.Sale.Items() != nil && s.audit.Orders.Readable() {
		s.LeftOfItems = s.Run.Sale.Left(s.audit.Orders)
	}
}

func (s *sale) askLate(outcome history.Outcome, id string) *history.Request {
	if s.lateCame == 0 {
		s.noteLateSale()
	}
	r := s.ask(firstLate+s.lateCame, outcome, id)
	r.Late = true
	s.lateCame++
	return r
}

func (s *sale) sellLate(id string) { s.store(s.askLate(history.Won, id).Buyer, id, history.Unpaid) }

// refuseLate answers late buyers alike, the last of them so long after the first.
func (s *sale) refuseLate(outcome history.Outcome, lasting time.Duration) {
	s.askLate(outcome, "")
	s.wait(lasting - replyTime)
	s.askLate(outcome, "")
}

func (s *sale) sample(value int64) {
	s.Samples = append(s.Samples, history.Sample{At: s.now, Stock: map[string]int64{"cache": value}})
}

func (s *sale) noAudit()    { s.audit.Orders, s.audit.Stock = nil, nil }
func (s *sale) ordersFail() { s.audit.Orders = &history.Orders{Error: "connection refused"} }
func (s *sale) stockFails() {
	s.audit.Stock = append(s.audit.Stock, history.Reading{Store: "cache", Error: "connection refused"})
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// check takes the audit, and judges the sale.
func (s *sale) check(t failer) Findings {
	t.Helper()
	s.audit.At = s.now
	if s.Run.Sale.Items() != nil {
		for i, reading := range s.audit.Stock { // whose Value is its miscount so far
			s.audit.Stock[i].Value += s.Run.Sale.Left(s.audit.Orders)[reading.Item]
		}
	} else if len(s.audit.Stock) > 0 {
		s.audit.Stock[0].Value = s.left() + s.miscount
	}
	if s.stateless {
		for i := range s.audit.Orders.Rows {
			s.audit.Orders.Rows[i].State = ""
		}
	}
	if s.Late != nil && s.lateCame == 0 {
		s.noteLateSale()
	}
	requests := make([]history.Request, len(s.requests))
	for i, r := range s.requests {
		requests[i] = *r
	}
	s.Requests = history.InMemory(requests)
	findings, err := Check(&s.History, s.audit)
	if err != nil {
		t.Fatalf("Check: %v", err)
	}
	return findings
}

func resultOf(t failer, findings Findings, id string) Result {
	t.Helper()
	for _, result := range findings.Results {
		if result.ID == id {
			return result
		}
	}
	t.Fatalf("there is no invariant %s", id)
	return Result{}
}

type story struct {
	name string
	want Status
	tell func(*sale)
}

func judgeStories(t *testing.T, id string, stories []story) {
	t.Helper()
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			s := newSale()
			story.tell(s)
			got := resultOf(t, s.check(t), id)
			if got.Status != story.want {
				t.Fatalf("%s is %s, want %s: %+v", id, got.Status, story.want, got)
			}
			if violated := got.Status == Violated; violated != (got.Count > 0) || violated != (len(got.Cases) > 0) {
				t.Errorf("a count and cases belong to a violation, and only to it: %+v", got)
			}
			if got.Status != Held && got.Note == "" {
				t.Errorf("%s gives no reason", got.Status)
			}
		})
	}
}
