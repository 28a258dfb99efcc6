package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/probe"
)

const resetAdvice = "reset the sale, or let the setup command in the target file reset it"

// checkProbes tries each probe, and checks its answer as a rehearsal does before the load.
func (e *exam) checkProbes(ctx context.Context) {
	e.checkOrders(ctx)
	e.checkStock(ctx)
	if gauge := e.target.Probes.Backlog; gauge != nil {
		if backlog, readable := e.read(ctx, "backlog", *gauge); readable && backlog == 0 {
			e.add("backlog", ok("0"))
		} else if readable {
			e.failUnlessSetupPending("backlog", fmt.Sprintf("%d, not 0", backlog),
				"let the queue drain or empty it, and then "+resetAdvice)
		}
	}
}

func (e *exam) checkOrders(ctx context.Context) {
	const subject = "orders"
	limited, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	switch orders := e.target.Probes.ListOrders(limited); {
	case orders == nil:
		e.add(subject,
			warn("the target file has no probe for the orders, so a run cannot find a lost or duplicate order",
				"add audit.orders"))
	case orders.Error != "":
		e.probeFails(subject, orders.Error)
	case len(orders.Rows) > 0:
		e.failUnlessSetupPending(subject, "the probe already finds "+counted(len(orders.Rows), "order"), resetAdvice)
	default:
		e.add(subject, ok("none yet"))
	}
}

func (e *exam) checkStock(ctx context.Context) {
	if e.target.Probes.Stock == nil {
		e.add("stock", warn("the target file has no probe for the stock, so a run cannot find units that go missing",
			"add audit.stock"))
	}
	sale := history.SaleOf(e.File.Sale)
	values, readings := map[string][]int64{}, map[string][]string{} // by item
	for _, gauge := range e.target.Probes.Stock {
		name, key, want := gauge.Reading().Name(), gauge.Reading().StockKey(), sale.StockOf(gauge.Item)
		subject := "stock in " + name
		units, readable := e.read(ctx, subject, gauge)
		if !readable {
			continue
		}
		values[gauge.Item] = append(values[gauge.Item], units)
		readings[gauge.Item] = append(readings[gauge.Item], fmt.Sprintf("%s holds %d", name, units))
		if units == want {
			e.add(subject, ok("%s, as %s says", counted(units, "unit"), key))
		} else {
			e.failUnlessSetupPending(subject, fmt.Sprintf("%s, and %s is %d", counted(units, "unit"), key, want),
				"correct "+key+", or "+resetAdvice)
		}
	}
	for _, item := range sale.AllItems() {
		if len(slices.Compact(values[item.ID])) > 1 {
			e.failUnlessSetupPending("stock", "the stores disagree: "+strings.Join(readings[item.ID], ", "),
				"load the same stock into every store")
		}
	}
}

// read adds a finding if the gauge fails.
func (e *exam) read(ctx context.Context, subject string, gauge probe.Gauge) (value int64, readable bool) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	value, err := gauge.Read(ctx)
	if probe.FoundNothing(err) {
		e.failUnlessSetupPending(subject, err.Error(),
			"store the value before the sale, or correct the probe under audit in the target file")
	} else if err != nil {
		e.probeFails(subject, err.Error())
	}
	return value, err == nil
}

func (e *exam) probeFails(subject, why string) {
	advice := "start the store, or correct the probe under audit in the target file"
	if e.setupPending() {
		advice += "; if the setup command creates what the probe reads, add --setup"
	}
	e.add(subject, fail("the probe fails: "+why, advice))
}
