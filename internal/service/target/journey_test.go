package target

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

const traitsRequest = `{path: /, headers: {x-address: "{{address}}", x-device: "{{device}}", user-agent: "{{agent}}"}}`

func TestTraitsSetBotsApartFromPeople(t *testing.T) {
	target, vars := firstPurchase(t, sampleHead+sampleBuy(traitsRequest), "")
	if err := target.SetAsideBots(scenarios.Bots{Clients: 2, Accounts: 10}); err != nil {
		t.Fatal(err)
	}
	addresses, devices, scripts := map[string]int{}, map[string]int{}, 0
	for buyer := range target.Users.Roster.Count { // 80 people, 20 bot accounts, 20 late buyers
		vars.Set(buyer, 1, 0)
		request, _ := asReceived(t, target.Buy, vars)
		address := request.Header.Get("X-Address")
		addresses[address]++
		devices[request.Header.Get("X-Device")]++
		if request.UserAgent() == scriptAgent {
			scripts++
		}
		if !netip.MustParsePrefix("10.0.0.0/8").Contains(netip.MustParseAddr(address)) {
			t.Errorf("buyer %d has the address %s", buyer, address)
		}
	}
	groupsBySize := func(groups map[string]int) map[int]int {
		sizes := map[int]int{}
		for _, size := range groups {
			sizes[size]++
		}
		return sizes
	}
	got := []map[int]int{groupsBySize(addresses), groupsBySize(devices)}
	if want := []map[int]int{{4: 25, 10: 2}, {1: 90, 2: 5, 10: 2}}; !reflect.DeepEqual(got, want) || scripts != 10 {
		t.Errorf("addresses and devices by size: %v, want %v; %d accounts use a script", got, want, scripts)
	}
	wantRefusal(t, target.SetAsideBots(scenarios.Bots{Clients: 10, Accounts: 10}), "leave no people")
}

func TestAColumnReplacesAVariableThatWouldBeMadeUp(t *testing.T) {
	view := "view: {item: {request: {path: \"/{{item}}\"}}}\n"
	for users, drawsItems := range map[string]bool{"device\nmine\nyours\n": true, "user,device,item\n1,mine,8\n2,yours,9\n": false} {
		target, vars := firstPurchase(t, sampleHead+"users: {file: users.csv}\n"+view+sampleBuy(traitsRequest), users)
		request, _ := asReceived(t, target.Buy, vars)
		if request.Header.Get("X-Device") != "mine" || !strings.HasPrefix(request.Header.Get("X-Address"), "10.") || target.DrawsItems() != drawsItems {
			t.Errorf("%q: %v, draws items: %v", users, request.Header, target.DrawsItems())
		}
	}
}

func TestAViewIsOkUnder400UnlessItsRulesSayWhatIs(t *testing.T) {
	target, vars := firstPurchase(t, sampleHead+sampleBuy("{path: /}")+`view:
  page: {request: {path: /}}
  item: {request: {path: "/{{item}}"}, outcomes: [{is: ok, status: [200, 404]}, {is: throttled, status: 503}]}`, "")
	for ask, want := range map[[2]string]history.Outcome{
		{"page", "304"}: history.Won, {"page", "404"}: history.Unknown,
		{"item", "404"}: history.Won, {"item", "503"}: history.Throttled, {"item", "204"}: history.Unknown,
	} {
		if got := target.Views[ask[0]].Read(sampleReply(t, ask[1], "", "Content-Length: 0"), vars).Outcome; got != want {
			t.Errorf("%v reads as %s, want %s", ask, got, want)
		}
	}
}

func TestMistakesInViewsAndMetrics(t *testing.T) {
	for text, want := range map[string]string{
		"view: {buy: {request: {path: /}}}":                                    "view.buy: reports could not tell",
		"view: {page: {request: {path: /}, outcomes: {is: won, status: 200}}}": `view.page.outcomes[0].is: unknown outcome "won"`,
		`prepare: {request: {path: "/{{item}}"}}`:                              `prepare.request.path: unknown variable "item"`,
		"metrics: {show: {reads: reads_total}}":                                "metrics.http: list 1 to 64",
		"metrics: {http: [/m, /m], show: {reads: reads_total}}":                "metrics.http[1]: this address is listed twice",
		"metrics: {http: /m}":                                                  "metrics.show: name 1 to 50",
		`metrics: {http: /m, show: {reads: 'reads{a="b"}'}}`:                   "metrics.show.reads: ",
	} {
		_, err := loadSample(t, sampleHead+sampleBuy("{path: /}")+text, "")
		wantRefusal(t, err, "shop.yaml:6: "+want)
	}
}

func TestAScrapeKeepsWhatIsShownAndNoSecret(t *testing.T) {
	const token = "s3cret-token"
	pages := map[string]string{
		"/good": "# TYPE depth gauge\ndepth{who=\"" + token + "\"} 4\ndepth{who=\"nan\"} NaN\nreads_total 7\nother 1\n" +
			"# TYPE waits histogram\nwaits_bucket{le=\"+Inf\"} 3\nwaits_sum 1\nwaits_count 3\n",
		"/garbled": "reads_total " + token + "\n",
		"/huge":    strings.Repeat("# filler\n", maxScrapeBytes/8),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, pages[r.URL.Path]) }))
	defer server.Close()
	target, _ := firstPurchase(t, "url: "+server.URL+"\nsale: {stock: 5}\n"+sampleBuy("{path: /}")+
		"metrics: {http: [/good, /garbled, /huge], headers: {authorization: "+token+"}, show: {a: depth, b: reads_total, c: waits, d: absent}}", "")

	scrape, err := target.Metrics.Scrape(t.Context(), 0)
	want := []Series{{"depth", map[string]string{"who": mask}, 4, false}, {"reads_total", map[string]string{}, 7, true}, {"waits", map[string]string{}, 3, true}}
	if err != nil || !reflect.DeepEqual(scrape.Series, want) {
		t.Errorf("got %+v, %v", scrape, err)
	}
	_, err = target.Metrics.Scrape(t.Context(), 1)
	wantRefusal(t, err, mask)
	_, err = target.Metrics.Scrape(t.Context(), 2)
	wantRefusal(t, err, "too large")
}
