package metrics_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/metrics"
)

func TestAScrapeKeepsWhatIsShownAndNoSecret(t *testing.T) {
	const token = "s3cret-token"
	pages := map[string]string{
		"/good": "# TYPE depth gauge\ndepth{who=\"" + token +
			"\"} 4\ndepth{who=\"nan\"} NaN\nreads_total 7\nother 1\n" +
			"# TYPE waits histogram\nwaits_bucket{le=\"+Inf\"} 3\nwaits_sum 1\nwaits_count 3\n",
		"/garbled": "reads_total " + token + "\n",
		"/huge":    strings.Repeat("# filler\n", (4<<20)/8),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, pages[r.URL.Path])
	}))
	defer server.Close()
	shop, _ := sample.FirstPurchase(t, "url: "+server.URL+"\nsale: {stock: 5}\n"+sample.Buy("{path: /}")+
		"metrics: {http: [/good, /garbled, /huge], headers: {authorization: "+token+
		"}, show: {a: depth, b: reads_total, c: waits, d: absent}}", "")

	scrape, err := shop.Metrics.Scrape(t.Context(), 0)
	want := []metrics.Series{
		{Metric: "depth", Labels: map[string]string{"who": "***"}, Value: 4},
		{Metric: "reads_total", Labels: map[string]string{}, Value: 7, Counter: true},
		{Metric: "waits", Labels: map[string]string{}, Value: 3, Counter: true},
	}
	if err != nil || !reflect.DeepEqual(scrape.Series, want) {
		t.Errorf("got %+v, %v", scrape, err)
	}
	_, err = shop.Metrics.Scrape(t.Context(), 1)
	sample.WantRefusal(t, err, "***")
	_, err = shop.Metrics.Scrape(t.Context(), 2)
	sample.WantRefusal(t, err, "too large")
}
