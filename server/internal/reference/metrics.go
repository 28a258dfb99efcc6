package reference

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var (
	unstoredUnits = promauto.NewGaugeVec(prometheus.GaugeOpts{
		Name: "seckill_unstored_units", Help: "Units that Redis has sold and the ledger has not stored yet.",
	}, []string{"sale"})
	rebuilds = promauto.NewCounter(prometheus.CounterOpts{
		Name: "seckill_rebuilds_total", Help: "Times that Redis was loaded from the ledger again.",
	})
)
