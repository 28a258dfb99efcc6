package load

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"seckillctl/internal/evidence/history"
)

// counted lists each route that was used, with its requests and its successes.
func (res result) counted() (routes []string) {
	for _, route := range res.Routes {
		if route.Count > 0 {
			routes = append(routes, fmt.Sprintf("%s %d/%d", route.Name, route.Outcomes[history.Won], route.Count))
		}
	}
	return routes
}

func TestAPurchaseEndsAtTheFirstStepThatDoesNotSucceed(t *testing.T) {
	scenario := burstOf(4, 4)
	scenario.Crowd.Users = 4
	res := newRig(t, scenario, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/cart/1", "/address/2":
			w.WriteHeader(http.StatusInternalServerError)
		case "/confirm/3":
			soldOut(w, r)
		default:
			fmt.Fprint(w, `{"won": true, "order": 7}`)
		}
	}), `prepare:
  - {name: cart, request: {path: "/cart/{{user}}"}}
  - {request: {path: "/address/{{user}}"}}
  - {name: confirm, request: {path: "/confirm/{{user}}"}, outcomes: {is: sold_out, contains: gone}}`).run(t.Context())
	if got, want := res.counted(), []string{"cart 3/4", "link 2 2/3", "confirm 1/2", "buy 1/1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	want := []string{"not_sent cart: got status 500", "not_sent link 2: got status 500", "sold_out ", "won "}
	for _, buy := range res.of(history.Buy) {
		if got := fmt.Sprint(buy.Outcome, " ", buy.Reply); got != want[buy.Buyer] || buy.View != 0 {
			t.Errorf("got %q, want %q", got, want[buy.Buyer])
		}
		for _, link := range res.of(history.Link) {
			if link.Seq == buy.Seq && link.View == 0 && buy.Outcome != history.NotSent && link.Sent != buy.Sent {
				t.Errorf("the buy %+v does not count from its first step %+v", buy, link)
			}
		}
	}
}

func TestAnEarlyStepOfAPaymentDoesNotHideALaterOneThatFails(t *testing.T) {
	scenario := burstOf(3, 3)
	scenario.Crowd.Pays = 100
	res := newRig(t, scenario, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/card") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprintf(w, `{"won": true, "order": %q}`, r.FormValue("id"))
	}), `pay:
  prepare: [{request: {path: /invoice}}, {name: card, request: {path: /card}}]
  request: {path: /pay}
  outcomes: {is: paid, status: 200}`).run(t.Context())
	if got, want := res.counted(), []string{"buy 3/3", "pay link 1 3/3", "card 0/3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if res.PayLinks.Asked != 3 || res.PayLinks.Acknowledged != 0 || res.Errors[0].Asked() != "card" {
		t.Errorf("%+v, with the errors %+v", res.PayLinks, res.Errors)
	}
}
