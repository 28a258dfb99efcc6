package ledger

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var (
	ordersEnded = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "seckill_orders_ended_total", Help: "Unpaid orders that were cancelled or expired.",
	}, []string{"state"})
	bansMade = promauto.NewCounter(prometheus.CounterOpts{
		Name: "seckill_bans_total", Help: "Buyers banned for never paying.",
	})
)
