package server_test

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/goccy/go-yaml"
	spans "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"seckillctl/internal/settings"
	"seckillctl/server"
	"seckillctl/server/internal/api/apitest"
	"seckillctl/server/internal/testbed"
)

func TestTheAlertsNameExportedSeriesAndTheDocsNameEveryMetric(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../examples/alerts.yaml")
	testbed.Must(t, err)
	var file struct {
		Groups []struct {
			Rules []struct{ Alert, Expr string }
		}
	}
	testbed.Must(t, yaml.Unmarshal(text, &file))
	docs, err := os.ReadFile("../docs/server/monitoring.md")
	testbed.Must(t, err)

	shop, api := exhaustAPool(t)
	shop.Worker.Await(request{Route: "GET /metrics", Bearer: apitest.AdminToken}, 200, "\nseckill_unstored_units{")
	exported := api.Admin("GET /metrics", "").Is(200).Body // in one process, this has the worker's too
	documented := func(name string) {
		if !strings.Contains(string(docs), "`"+name) {
			t.Errorf("docs/server/monitoring.md lacks %s", name)
		}
	}
	selector := regexp.MustCompile(`(seckill_\w+)(?:\{(\w+)[=!~]+"([^"]+)")?`)
	for _, rule := range file.Groups[0].Rules {
		documented(rule.Alert)
		selectors := selector.FindAllStringSubmatch(rule.Expr, -1)
		testbed.Equal(t, rule.Alert+" names a metric", len(selectors) > 0, true)
		for _, parts := range selectors {
			for value := range strings.SplitSeq(parts[3], "|") {
				series := parts[1] + `[{ ]`
				if value != "" {
					series = parts[1] + `\{` + parts[2] + `="` + value + `"`
				}
				testbed.Equal(t, series+" is exported", regexp.MustCompile("\n"+series).MatchString(exported), true)
			}
		}
	}
	for _, metric := range regexp.MustCompile(`# TYPE (seckill_\w+)`).FindAllStringSubmatch(exported, -1) {
		documented(metric[1])
	}
}

func TestOneTraceRunsFromTheBuyToTheStoredOrder(t *testing.T) {
	t.Parallel()
	var received sync.Map // spans, by service and name
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var data spans.TracesData // an export request has the same encoding
		if err := proto.Unmarshal(body, &data); err != nil || r.URL.Path != "/v1/traces" {
			t.Errorf("at %s: %v", r.URL.Path, err)
		}
		for _, resource := range data.ResourceSpans {
			for _, span := range resource.ScopeSpans[0].Spans {
				received.Store(resource.Resource.Attributes[0].Value.GetStringValue()+" "+span.Name, span)
			}
		}
	}))
	t.Cleanup(collector.Close)
	shop := apitest.Open(t, 5, func(c *server.Config) {
		c.Settings.Traces = settings.Traces{Endpoint: collector.URL, Sample: 100}
	})
	const trace, caller = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	won := shop.API.Ask(request{
		Route: buy, Bearer: apitest.Token("ann"),
		Header: map[string]string{"traceparent": "00-" + trace + "-" + caller + "-01"},
	}).Is(200)
	shop.Worker.AwaitDrained()
	shop.API.Stop() // which sends the spans that wait
	shop.Worker.Stop()

	parent := caller
	for _, name := range []string{"seckill-api buy", "seckill-worker store order"} {
		var found any
		testbed.Await(t, name, func() (ok bool) { found, ok = received.Load(name); return ok })
		span := found.(*spans.Span)
		testbed.Equal(t, "trace of "+name, hex.EncodeToString(span.TraceId), trace)
		testbed.Equal(t, "parent of "+name, hex.EncodeToString(span.ParentSpanId), parent)
		testbed.Equal(t, name+" names the order", strings.Contains(span.String(), won.Order), true)
		parent = hex.EncodeToString(span.SpanId)
	}
}
