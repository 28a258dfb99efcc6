package load

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

func (res result) of(action history.Action) []history.Request {
	return slices.DeleteFunc(slices.Clone(res.requests), func(r history.Request) bool { return r.Action != action })
}

func TestViewsThatFailOrOutlastTheTimeoutCostTheBuyNothing(t *testing.T) {
	scenario := constant(1, time.Second)
	scenario.Crowd.Views, scenario.Client.Timeout = []string{"hangs", "broken", "hangs"},
		scenarios.Duration(500*time.Millisecond)
	res := newRig(t, scenario, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/hangs":
			<-r.Context().Done()
		case "/broken":
			w.WriteHeader(http.StatusInternalServerError)
		default:
			soldOut(w, r)
		}
	}), "view: {hangs: {request: {path: /hangs}}, broken: {request: {path: /broken}}}",
		"prepare: {request: {path: /link}}").run(t.Context())

	views, buy := res.of(history.View), res.of(history.Buy)[0]
	if len(views) != 3 || res.ViewName(&views[1]) != "broken" || views[1].Status != 500 ||
		len(res.of(history.Link)) != 1 {
		t.Fatalf("requests: %+v", res.requests)
	}
	const rounding = 2 * time.Microsecond
	if buy.Outcome != history.SoldOut || buy.Sent < views[2].Answered ||
		buy.Viewing+rounding < views[2].Answered-views[0].Sent || buy.Began() < buy.Scheduled {
		t.Errorf("the buy is %+v after %+v", buy, views)
	}
	if res.Total.LastSent != buy.Began() || res.Total.Errors() != 0 {
		t.Errorf("the views count against the load: %+v", res.Total)
	}
}

func TestBotsGoRoundTheirOwnAccountsAndOnlyBuy(t *testing.T) {
	scenario := constant(100, 100*time.Millisecond)
	scenario.Crowd.Users, scenario.Crowd.Bots = 10, scenarios.Bots{Clients: 2, Accounts: 3, QPS: 60}
	scenario.Crowd.Views, scenario.Crowd.Pays = []string{"page"}, 100
	r := newRig(t, scenario, serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"won": true, "order": %q}`, r.FormValue("id"))
	}), "view: {page: {request: {path: /page}}}", "pay: {request: {path: /pay}, outcomes: {is: paid, status: 200}}")
	res := r.run(t.Context())

	buys, seqs := map[int]int{}, map[int64]bool{}
	for _, request := range res.requests {
		if request.Bot != (request.Buyer >= 4) || request.Bot && request.Action != history.Buy {
			t.Errorf("unexpected: %+v", request)
		}
		if seqs[request.Seq] = true; request.Bot {
			buys[request.Buyer]++
		}
	}
	if want := map[int]int{4: 2, 5: 2, 6: 2, 7: 2, 8: 2, 9: 2}; !maps.Equal(buys, want) || len(seqs) != 22 {
		t.Errorf("the bots' buys by account are %v, and all have %d numbers", buys, len(seqs))
	}
	if res.Total.Scheduled() != 10 || res.Pays.Acknowledged != 10 || r.Meter.Won() != 22 || r.Meter.Look().Done != 10 {
		t.Errorf("%d scheduled, %+v paid, %d won", res.Total.Scheduled(), res.Pays, r.Meter.Won())
	}
}

const payByLink = `pay:
  every: 10ms
  prepare: {request: {path: "/link?user={{user}}"}, capture: {ticket: {json: ticket}}, outcomes: [{is: queued, status: 425}, {is: rejected, status: 409}]}
  request: {path: "/pay?ticket={{ticket}}&user={{user}}"}
  outcomes: {is: paid, status: 200}`

func TestPayersFetchTheirLinkAndLateOnesKeepItUntilTheDeadline(t *testing.T) {
	scenario := constant(200, 100*time.Millisecond)
	scenario.Client.Connections = 1 // so that a late payer who held it would show
	scenario.Crowd.Pays, scenario.Crowd.PaysLate, scenario.Sale.PayWithin = 50, 50,
		scenarios.Duration(300*time.Millisecond)
	var links atomic.Int64
	r := newRig(t, scenario, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch user := r.FormValue("user"); {
		case r.URL.Path == "/buy":
			fmt.Fprintf(w, `{"won": true, "order": %q}`, user)
		case r.URL.Path == "/pay" && r.FormValue("ticket") != "t"+user:
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/link" && user == "7":
			w.WriteHeader(http.StatusConflict)
		case r.URL.Path == "/link" && links.Add(1) <= 3:
			w.WriteHeader(http.StatusTooEarly)
		default:
			fmt.Fprintf(w, `{"ticket": "t%s"}`, user)
		}
	}), payByLink)
	res := r.run(t.Context())

	if paid := res.Pays.Acknowledged + res.LatePays.Acknowledged; paid != 19 || res.Pays.Asked == 0 ||
		res.LatePays.Asked == 0 || len(res.of(history.PayLink)) != 23 {
		t.Errorf("prompt %+v, late %+v, with %d links", res.Pays, res.LatePays, len(res.of(history.PayLink)))
	}
	buys := res.of(history.Buy) // in the order of their buyers, on one connection
	for _, pay := range res.of(history.Pay) {
		late := r.schedule.intention(pay.Buyer) == paysLate
		if pay.AtDeadline != late || late &&
			pay.Sent+time.Microsecond < buys[pay.Buyer].Resolved+r.schedule.lastMoment(pay.Buyer) {
			t.Errorf("%+v pays for %+v", pay, buys[pay.Buyer])
		}
	}
}

func TestAFollowUpThatIsScheduledLaterDelaysNoOther(t *testing.T) {
	r := newRig(t, constant(1, time.Second), serve(t, soldOut))
	defer r.finish()
	r.clock = history.Clock{Start: time.Now()}
	ran, dropped := make(chan *followUp), 0
	r.polls.senders = r.polls.senders[:1]
	r.polls.start(t.Context(), func(_ *sender, job *followUp) bool { ran <- job; return false },
		func(*sender, *followUp) { dropped++ })
	soon := &followUp{due: time.Millisecond}
	r.polls.add(&followUp{due: time.Hour})
	r.polls.add(soon)
	first := <-ran
	if r.polls.finish(time.Now()); first != soon || dropped != 1 {
		t.Errorf("ran %+v and dropped %d", first, dropped)
	}
}

func TestLotsKeepToTheirRanges(t *testing.T) {
	s := schedule{Scenario: scenarios.Default()}
	s.Crowd.Items, s.Sale.PayWithin = scenarios.Items{Count: 10, Missing: 90, MissingIDs: 5},
		scenarios.Duration(time.Minute)
	ids, missing, early := map[int64]bool{}, 0, 0
	for n := range 10_000 {
		id, moment := s.item(int64(n)), s.lastMoment(n)
		if ids[id] = true; id > 10 {
			missing++
		}
		if moment < time.Minute {
			early++
		}
		if id < 1 || id > 15 || (moment-time.Minute).Abs() > time.Second {
			t.Fatalf("draw %d is item %d, and %s", n, id, moment)
		}
	}
	if len(ids) != 15 || missing < 8800 || missing > 9200 || early < 4800 || early > 5200 {
		t.Errorf("%d ids, %d missing, %d before the deadline", len(ids), missing, early)
	}
}
