package office

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const measureEvery = time.Second

var (
	ledgerStock = promauto.NewGaugeVec(prometheus.GaugeOpts{Name: "seckill_ledger_stock", Help: "Units left, by the ledger."}, []string{"sale"})
	queueDepth  = promauto.NewGauge(prometheus.GaugeOpts{Name: "seckill_queue_depth", Help: "Order messages that the queue holds for the writer."})
	parked      = promauto.NewGauge(prometheus.GaugeOpts{Name: "seckill_parked_orders", Help: "Orders that wait for an operator, up to 1,000."})
)

func (o *Office) measure(ctx context.Context) error {
	if o.orders != nil {
		if depth, err := o.orders.Depth(ctx); err == nil { // the writer reports a queue that is away
			queueDepth.Set(float64(depth))
		}
	}
	standings, err := o.books.CurrentSales(ctx)
	if err != nil {
		return err
	}
	for _, standing := range standings {
		ledgerStock.WithLabelValues(strconv.FormatInt(standing.Sale.ID, 10)).Set(float64(standing.Stock))
	}
	waiting, err := o.books.ListParked(ctx)
	if err == nil {
		parked.Set(float64(len(waiting)))
	}
	return err
}
