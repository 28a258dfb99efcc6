package doctor

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/scenarios"
)

func try(o *Options, _ *scenarios.Scenario) { o.Try = true }

const queuedSale = `
sale: {stock: 1}
users: {file: users.csv}
login:
  request: {path: /login, json: {name: "{{user}}", word: "{{word}}", password: abc}}
  capture: {token: {json: token}}
prepare:
  request: {path: /link, headers: {authorization: "Bearer {{token}}"}}
  capture: {link: {json: link}}
buy:
  request: {method: POST, path: "/buy?link={{link}}&t={{token}}"}
  outcomes: [{is: sold_out, status: 410}, {is: queued, contains: 排队}]
poll:
  every: 10ms
  request: {path: /result}
  capture: {order: {json: order}}
  outcomes: [{is: queued, json: {order: 0}}, {is: won, status: 200}]
`

var buyers = map[string]string{"users.csv": "user,word\nann,\"open\"\"sesame\"\nbob,other-word\n"}

// queuedShop stores the order after some polls.
func queuedShop(buys *atomic.Int64, pollsNeeded int64) http.HandlerFunc {
	var polls atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/login":
			fmt.Fprint(w, `{"token": "first/ticket", "renewal": "a1b2c3d4e5f6"}`)
		case "/link":
			fmt.Fprint(w, `{"link": "once\/only="}`)
		case "/buy":
			buys.Add(1)
			fmt.Fprintf(w, "\x1b[2J排队中\u202e %s\nok", r.URL.RawQuery)
		case "/result":
			fmt.Fprintf(w, `{"order": %d}`, min(polls.Add(1)/pollsNeeded, 1)*9007199254740993)
		}
	}
}

func TestTryShowsEveryStepAndNoSecret(t *testing.T) {
	var buys atomic.Int64
	v := fixture{file: queuedSale, beside: buyers, service: queuedShop(&buys, 4), adjust: try}.examine(t).
		want(OK, "purchase", "won order 9007199254740993; this used up a unit").
		shows("by buyer ann", "> POST /login", `{"name":"ann","word":"***","password":"***"}`,
			"> authorization: Bearer ***",
			"> POST /buy?link=***&t=***", `< 200 \x1b[2J排队中\u202e link=***&t=*** ok`,
			"= queued, by rule 2 of buy.outcomes", "= won, by rule 2 of poll.outcomes").
		hides("sesame", "ticket", "a1b2c3", "once", "\x1b", "\u202e")
	if polls := strings.Count(v.output, "> GET /result"); buys.Load() != 1 || polls != 2 {
		t.Errorf("want one buy and the two different polls shown, got %d and %d", buys.Load(), polls)
	}
}

func TestTryStopsAtTheStepThatFails(t *testing.T) {
	var buys atomic.Int64
	fixture{file: strings.Replace(queuedSale, "json: token", "json: data", 1), beside: buyers,
		service: queuedShop(&buys, 1), adjust: try}.examine(t).
		want(Fail, "purchase", "nothing to capture as token").hides("ticket", "a1b2c3", "/link")
	fixture{file: strings.Replace(queuedSale, "json: link", "json: data", 1), beside: buyers,
		service: queuedShop(&buys, 1), adjust: try}.examine(t).
		want(Fail, "purchase", "prepare got status 200 and nothing to capture as link")
	if buys.Load() != 0 {
		t.Errorf("%d buys were sent", buys.Load())
	}
	fixture{file: queuedSale, beside: buyers, service: queuedShop(&buys, 1<<40),
		adjust: func(o *Options, s *scenarios.Scenario) {
			o.Try, s.Settle.Timeout = true, scenarios.Duration(50*time.Millisecond)
		}}.examine(t).want(Fail, "purchase", "still not resolved")
}

func TestTryJudgesTheReply(t *testing.T) {
	const file = `
sale: {stock: 1}
buy:
  request: {path: /buy}
  capture: {order: {json: order}}
  outcomes: [{is: won, status: 200}, {is: queued, status: 202}, {is: rejected, status: 401}, {is: sold_out, status: 410}, {is: unknown, status: 504}]
`
	const hangUp = 0
	for status, want := range map[int]Finding{
		200:    {Status: OK, Found: "won; this used up a unit"},
		202:    {Status: Warn, Found: "queued"},
		401:    {Status: Fail, Found: "rejected"},
		410:    {Status: Warn, Found: "refused as sold_out"},
		500:    {Status: Fail, Found: "no rule matches the reply to buy; it may have used up a unit"},
		504:    {Status: Fail, Found: "reads as unknown"},
		hangUp: {Status: Fail, Found: "buy got no reply"},
	} {
		fixture{file: file, adjust: try, service: func(w http.ResponseWriter, _ *http.Request) {
			if status == hangUp {
				panic(http.ErrAbortHandler)
			}
			w.WriteHeader(status)
		}}.examine(t).want(want.Status, "purchase", want.Found)
	}
}

func TestTryNamesACaptureOfAnEarlierStepThatWasNotFound(t *testing.T) {
	var buys atomic.Int64
	file := strings.Replace(queuedSale, "buy:\n", "buy:\n  capture: {turn: {json: turn}}\n", 1)
	const never = "buy.capture.turn was never found"
	fixture{file: file, beside: buyers, service: queuedShop(&buys, 1), adjust: try}.examine(t).
		want(OK, "purchase", "won order").want(Fail, "capture", never)

	file = strings.Replace(file, "path: /result", `path: "/result?turn={{turn}}"`, 1)
	fixture{file: file, beside: buyers, service: queuedShop(&buys, 1), adjust: try}.examine(t).
		want(Fail, "purchase", "poll was not sent, because {{turn}} has no value").want(Fail, "capture", never)
}
