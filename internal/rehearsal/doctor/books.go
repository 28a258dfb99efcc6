package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/service/target"
)

const resetAdvice = "reset the sale, or have setup in the target file do so"

// checkBooks tries each probe, and asks of its answer what a rehearsal asks before the load.
func (e *exam) checkBooks(ctx context.Context) {
	e.checkOrders(ctx)
	e.checkStock(ctx)
	if gauge := e.target.Probes.Backlog; gauge != nil {
		if backlog, readable := e.read(ctx, "backlog", *gauge); readable && backlog == 0 {
			e.add("backlog", ok("0"))
		} else if readable {
			e.stale("backlog", fmt.Sprintf("%d, not 0", backlog), "let the queue drain or empty it, and then "+resetAdvice)
		}
	}
}

func (e *exam) checkOrders(ctx context.Context) {
	const subject = "orders"
	limited, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	switch orders := e.target.Probes.ListOrders(limited); {
	case orders == nil:
		e.add(subject, warn("the target file has no probe for them, so a lost or doubled order would go unseen", "add audit.orders"))
	case orders.Error != "":
		e.probeFails(subject, orders.Error)
	case len(orders.Rows) > 0:
		e.stale(subject, "the probe already finds "+counted(len(orders.Rows), "order"), resetAdvice)
	default:
		e.add(subject, ok("none yet"))
	}
}

func (e *exam) checkStock(ctx context.Context) {
	if e.target.Probes.Stock == nil {
		e.add("stock", warn("the target file has no probe for it, so stock that leaks would go unseen", "add audit.stock"))
	}
	want := int64(e.target.Sale.Stock)
	var values []int64
	var readings []string
	for _, gauge := range e.target.Probes.Stock {
		subject := "stock in " + gauge.Store
		units, readable := e.read(ctx, subject, gauge)
		if !readable {
			continue
		}
		values, readings = append(values, units), append(readings, fmt.Sprintf("%s holds %d", gauge.Store, units))
		if units == want {
			e.add(subject, ok("%s, as sale.stock says", counted(units, "unit")))
		} else {
			e.stale(subject, fmt.Sprintf("%s, and sale.stock is %d", counted(units, "unit"), want), "correct sale.stock, or "+resetAdvice)
		}
	}
	if len(slices.Compact(values)) > 1 {
		e.stale("stock", "the stores disagree: "+strings.Join(readings, ", "), "load the same stock into every store")
	}
}

// read makes a finding of a gauge that fails.
func (e *exam) read(ctx context.Context, subject string, gauge target.Gauge) (value int64, readable bool) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	value, err := gauge.Read(ctx)
	if target.FoundNothing(err) {
		e.stale(subject, err.Error(), "load it before the sale, or mend the probe under audit in the target file")
	} else if err != nil {
		e.probeFails(subject, err.Error())
	}
	return value, err == nil
}

func (e *exam) probeFails(subject, why string) {
	advice := "start the store, or mend the probe under audit in the target file"
	if e.setupPending() {
		advice += "; if setup makes what it reads, add --setup"
	}
	e.add(subject, fail("the probe fails: "+why, advice))
}
