package load

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"seckillctl/internal/evidence/history"
)

// followingTarget has follow on line 4.
const followingTarget = `url: %s
sale: {stock: 10}
buy:
  request: {path: "/shop/buy", form: {user: "{{user}}"}, headers: {x-own: mine}, follow: true}
  outcomes:
    - {is: won, contains: thanks}
    - {is: sold_out, contains: gone}
    - {is: throttled, contains: busy}
    - {is: rejected, status: 403}
    - {is: rejected, contains: login}
`

func TestRedirectsKeepOrDropTheMethodAndTheBody(t *testing.T) {
	const asGet, again = "GET /shop/done?n=1  mine hop=1 ", "POST /shop/done?n=1 user=1 mine hop=1 application/x-www-form-urlencoded"
	for status, want := range map[int]string{301: asGet, 302: asGet, 303: asGet, 307: again, 308: again} {
		res := newRigFor(t, burstOf(1, 1), fmt.Sprintf(followingTarget, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/shop/buy" {
				w.Header().Set("Set-Cookie", "hop=1")
				w.Header().Set("Location", "done?n=1#top")
				w.WriteHeader(status)
				return
			}
			body, _ := io.ReadAll(r.Body)
			h := r.Header
			got := []string{r.Method, r.RequestURI, string(body), h.Get("X-Own"), h.Get("Cookie"), h.Get("Content-Type")}
			if strings.Join(got, " ") != want {
				t.Errorf("after %d came %q", status, got)
			}
			fmt.Fprint(w, "thanks")
		}))).run(t.Context())
		if buys := res.of(history.Buy); len(buys) != 1 || buys[0].Outcome != history.Won {
			t.Errorf("after %d: %+v", status, buys)
		}
	}
}

func TestARedirectThatNoRuleMatchesShowsWhereItLeads(t *testing.T) {
	url := serve(t, http.RedirectHandler("/customer/account/login/4f9a8c7e21?next=cart", http.StatusFound).ServeHTTP)
	file := fmt.Sprintf(strings.Replace(followingTarget, ", follow: true", "", 1), url)
	buys := newRigFor(t, burstOf(1, 1), file).run(t.Context()).of(history.Buy)
	if want := "a redirect to /customer/account/login/***"; len(buys) != 1 || buys[0].Reply != want {
		t.Errorf("got %+v, want the reply %q", buys, want)
	}
}

func TestARedirectToAnotherServerTakesNoCredentialAlong(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Own")+r.Header.Get("Cookie") != "" {
			t.Errorf("the other server got %v", r.Header)
		}
		fmt.Fprint(w, "thanks")
	})
	res := newRigFor(t, burstOf(3, 1), fmt.Sprintf(followingTarget, serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "session=1; Path=/")
		http.Redirect(w, r, strings.Replace(other, "127.0.0.1", "localhost", 1), http.StatusFound)
	}))+"cookies: true").run(t.Context())
	if res.Total.Outcomes[history.Won] != 3 {
		t.Errorf("%+v", res.requests)
	}
}

func TestABuyWhoseRedirectFailsIsUnknown(t *testing.T) {
	for _, c := range []struct {
		status    int
		to        string
		want      history.Outcome
		isMistake string
	}{
		{302, "/loop", history.Unknown, "loop at /loop"},
		{307, "/shop/buy", history.Unknown, "loop at /shop/buy"},
		{302, "http://forbidden.invalid/?token=1", history.Unknown, "--allow-host forbidden.invalid"},
		{302, "shop://paid", history.Unknown, "http or https"},
		{302, "/hangs-up", history.Unknown, ""},
		{302, "/page?status=200&say=busy", history.Unknown, ""},
		{302, "/page?status=403", history.Unknown, ""},
		{302, "/page?status=503&say=gone", history.Unknown, ""},
		{302, "/order", history.Unknown, ""},
		{302, "/page?status=200&say=login", history.Rejected, ""},
		{302, "/page?status=410&say=gone", history.SoldOut, ""},
		{307, "/page?status=429&say=busy", history.Throttled, ""}, // this is the answer to the buy itself
	} {
		var buys atomic.Int64
		r := newRigFor(t, burstOf(1, 1), fmt.Sprintf(followingTarget, serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/hangs-up":
				panic(http.ErrAbortHandler)
			case "/page":
				status, _ := strconv.Atoi(r.FormValue("status"))
				http.Error(w, r.FormValue("say"), status)
				return
			case "/order":
				http.Redirect(w, r, "/page?status=200&say=login", http.StatusFound)
				return
			case "/shop/buy":
				w.Header().Set("Set-Cookie", fmt.Sprint("visit=", buys.Add(1)))
			}
			http.Redirect(w, r, c.to, c.status)
		})))
		buy, mistakes := r.run(t.Context()).of(history.Buy)[0], strings.Join(r.target.Mistakes(), "")
		if buy.Outcome != c.want || buys.Load() != 1 || !strings.Contains(mistakes, c.isMistake) ||
			strings.Contains(mistakes, "target.yaml:4: buy.request.follow") != (c.isMistake != "") {
			t.Errorf("%s: %d buys, %+v, with the mistakes %q", c.to, buys.Load(), buy, mistakes)
		}
	}
}

func TestAPrepareStepMayBeRedirectedBackWithANewCookie(t *testing.T) {
	res := newRig(t, burstOf(1, 1), serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/cart" && len(r.Cookies()) == 0 {
			w.Header().Set("Set-Cookie", "session=1")
			http.Redirect(w, r, "/cart", http.StatusFound)
			return
		}
		fmt.Fprint(w, `{"won": true, "order": 7}`)
	}), "prepare: {request: {path: /cart, follow: true}}").run(t.Context())
	if res.Total.Outcomes[history.Won] != 1 {
		t.Errorf("%+v", res.requests)
	}
}

func TestEachBuyersCookiesLastThroughEveryStepAndPurchase(t *testing.T) {
	scenario := burstOf(4, 1)
	scenario.Crowd.Users, scenario.Crowd.Pays, scenario.Crowd.Views = 2, 100, []string{"page"}
	var mu sync.Mutex
	came := map[string][]string{}
	res := newRig(t, scenario, serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		user := r.FormValue("user")
		came[user] = append(came[user], r.URL.Path+" "+r.Header.Get("Cookie")+" "+r.FormValue("copy"))
		if r.URL.Path == "/page" && r.Header.Get("Cookie") == "" {
			w.Header().Set("Set-Cookie", "sid=of%20"+user)
		}
		fmt.Fprint(w, `{"won": true, "order": 7}`)
	}), `cookies: true
view: {page: {request: {path: "/page?user={{user}}"}}}
prepare: {request: {path: "/cart?user={{user}}"}, capture: {sid: {cookie: sid}}}
pay:
  compute: {copy: urldecode(sid)}
  request: {path: "/pay?user={{user}}&copy={{copy}}"}
  outcomes: {is: paid, status: 200}`).run(t.Context())
	for user, got := range came {
		sid := " sid=of%20" + user + " "
		want := slices.Repeat([]string{"/page" + sid, "/cart" + sid, "/buy" + sid, "/pay" + sid + "of " + user}, 2)
		want[0] = "/page  "
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("buyer %s sent %q", user, got)
		}
	}
	if len(came) != 2 || res.Pays.Acknowledged != 4 {
		t.Errorf("%v, %+v", came, res.Pays)
	}
}

func TestAnOrderIdNeverComesFromAnEarlierCookie(t *testing.T) {
	scenario := burstOf(4, 1)
	scenario.Crowd.Users = 2
	res := newRigFor(t, scenario, fmt.Sprintf(followingTarget, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Cookie") == "" {
			w.Header().Set("Set-Cookie", "last=8"+r.FormValue("user"))
			http.Redirect(w, r, "/shop/done", http.StatusSeeOther)
			return
		}
		fmt.Fprint(w, "thanks")
	}))+"  capture: {order: {cookie: last}}\ncookies: true").run(t.Context())
	var orders []string
	for _, buy := range res.of(history.Buy) {
		orders = append(orders, buy.Order)
	}
	if slices.Sort(orders); !slices.Equal(orders, []string{"", "", "81", "82"}) {
		t.Errorf("the orders are %q", orders)
	}
}
