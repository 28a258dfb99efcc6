package api

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"

	"seckillctl/server/internal/openapi"
	"seckillctl/server/internal/sale"
)

var (
	buysByOutcome = func() (counters [sale.OutcomeCount]prometheus.Counter) {
		buys := promauto.NewCounterVec(prometheus.CounterOpts{
			Name: "seckill_buys_total", Help: "Buys that the sale answered.",
		}, []string{"outcome"})
		for outcome := range sale.OutcomeCount {
			counters[outcome] = buys.WithLabelValues(outcome.String())
		}
		counters[sale.TooBusy] = buys.WithLabelValues("too_busy")
		return counters
	}()
	buySeconds = promauto.NewHistogram(prometheus.HistogramOpts{
		Name: "seckill_buy_seconds", Help: "Time to decide the buys that passed the sold-out flag.",
	})
	payments = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "seckill_payments_total", Help: "Signed payment callbacks.",
	}, []string{"result"})
	readsShed = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "seckill_item_reads_shed_total", Help: "Item reads that were refused to protect the buys.",
	}, []string{"reason"})

	// These are created at the start, because an alert cannot see a counter rise from absent to 1.
	paymentsTaken, paymentsRefused = payments.WithLabelValues("paid"), payments.WithLabelValues("refund")

	serveMetrics = fasthttpadaptor.NewFastHTTPHandler(promhttp.Handler())
)

func (*Instance) metrics(c call) { serveMetrics(c.http) }

func (*Instance) health(c call) { c.http.SetBodyString(`{"alive":true}`) }

// readiness does not depend on Redis: its outage would take every instance out of rotation at once.
func (in *Instance) readiness(c call) {
	if !in.ready.Load() {
		tryAgain(c.http, http.StatusServiceUnavailable, "this instance has not read its sales from the ledger yet")
		return
	}
	c.http.SetBodyString(`{"ready":true}`)
}

func (*Instance) describe(c call) {
	c.http.SetContentType("application/yaml")
	c.http.Response.SetBodyRaw(openapi.YAML)
}
