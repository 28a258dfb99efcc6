package load

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

const repeatingTarget = `url: %s
sale: {stock: 100}
prepare: {request: {path: "/link?user={{user}}"}, capture: {link: {json: link}}}
buy:
  compute: {key: uuid()}
  request: {path: "/buy?link={{link}}&id={{request_id}}&key={{key}}"}
  capture: {order: {json: order}}
  outcomes: {is: won, status: 200}
pay:
  compute: {notice: uuid()}
  request: {path: "/pay?order={{order}}&notice={{notice}}"}
  outcomes: {is: paid, status: 200}
cancel: {request: {path: "/cancel?order={{order}}"}, outcomes: {is: cancelled, status: 200}}
`

func TestARepeatIsTheSameRequestAndNoPartOfTheLoad(t *testing.T) {
	var mu sync.Mutex
	arrivals := map[string]map[string]int{"/link": {}, "/buy": {}, "/pay": {}}
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		arrivals[r.URL.Path][r.URL.RawQuery]++
		fmt.Fprintf(w, `{"link": "to-%s", "order": %q}`, r.FormValue("user"), r.FormValue("id"))
	})
	const buyers = 40
	scenario := constant(10*buyers, 100*time.Millisecond)
	scenario.Crowd.Resends, scenario.Crowd.Pays, scenario.Crowd.PaysTwice = 100, 100, 100
	res := newRigFor(t, scenario, fmt.Sprintf(repeatingTarget, url)).run(t.Context())

	mu.Lock()
	defer mu.Unlock()
	for path, want := range map[string]int{"/link": 1, "/buy": 2, "/pay": 2} {
		for query, times := range arrivals[path] {
			if times != want {
				t.Errorf("%s?%s arrived %d times, want %d", path, query, times, want)
			}
		}
		if len(arrivals[path]) != buyers {
			t.Errorf("%s got %d different requests", path, len(arrivals[path]))
		}
	}
	if got := res.Total.Scheduled(); got != buyers || len(res.of(history.Buy)) != 2*buyers {
		t.Errorf("the load has %d buys, and the history %d", got, len(res.of(history.Buy)))
	}
}

// The server answers neither of the two until it has both.
func TestAPaymentAndItsCancellationAreUnderWayTogether(t *testing.T) {
	var meetings sync.Map
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if order := r.FormValue("order"); order != "" {
			meeting, _ := meetings.LoadOrStore(order, make(chan struct{}))
			select {
			case meeting.(chan struct{}) <- struct{}{}:
			case <-meeting.(chan struct{}):
			case <-r.Context().Done():
			}
		}
		fmt.Fprintf(w, `{"link": "to-%s", "order": %q}`, r.FormValue("user"), r.FormValue("id"))
	})
	scenario := constant(100, 100*time.Millisecond)
	scenario.Crowd.PaysAndCancels = 100
	res := newRigFor(t, scenario, fmt.Sprintf(repeatingTarget, url)).run(t.Context())
	if got := res.PaysAndCancels; got.Asked != 20 || got.Acknowledged != 20 || res.Pays.Asked+res.Cancels.Asked > 0 {
		t.Errorf("got %+v", got)
	}
}
