package supervisor

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const measureEvery = time.Second

var (
	ledgerStock = promauto.NewGaugeVec(prometheus.GaugeOpts{
		Name: "seckill_ledger_stock", Help: "Units left according to the ledger.",
	}, []string{"sale"})
	queueDepth = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "seckill_queue_depth", Help: "Order messages that the queue holds for the writer.",
	})
	parked = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "seckill_parked_orders", Help: "Orders that wait for an operator, up to 1,000.",
	})
)

func (s *Supervisor) measure(ctx context.Context) error {
	if s.orders != nil {
		if depth, err := s.orders.Depth(ctx); err == nil { // the consumer logs an unreachable queue
			queueDepth.Set(float64(depth))
		}
	}
	states, err := s.db.CurrentSales(ctx)
	if err != nil {
		return err
	}
	for _, state := range states {
		ledgerStock.WithLabelValues(strconv.FormatInt(state.Sale.ID, 10)).Set(float64(state.Stock))
	}
	waiting, err := s.db.ListParked(ctx)
	if err == nil {
		parked.Set(float64(len(waiting)))
	}
	return err
}
