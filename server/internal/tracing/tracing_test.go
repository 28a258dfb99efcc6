package tracing

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func TestNoCollectorMeansNoTracer(t *testing.T) {
	tracer, err := Open(t.Context(), settings.Default().Traces, API)
	testbed.Must(t, err)
	testbed.Equal(t, "tracer", tracer, nil)
}

func TestACallerCannotChooseToBeSampled(t *testing.T) {
	collector := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer collector.Close()
	tracer, err := Open(t.Context(), settings.Traces{Endpoint: collector.URL, Sample: 10}, API)
	testbed.Must(t, err)
	defer tracer.Close()
	sampled := 0
	for range 2000 {
		var order sale.Order
		tracer.Buy("00-00000000000000000000000000000001-0000000000000001-01", 1, &order)(sale.Won)
		if order.Trace != "" {
			sampled++
		}
	}
	if sampled < 100 || sampled > 300 { // seven standard deviations
		t.Errorf("%d of 2000 were sampled, want about 200", sampled)
	}
}
