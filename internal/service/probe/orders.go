package probe

import (
	"context"
	"strconv"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

// rowSource streams a table. It calls header once, before any row.
type rowSource func(ctx context.Context, header func(names []string) error, row func(values []string) error) error

// ordersOpener is opener for the orders. count is nil if they can be counted only by reading them all.
type ordersOpener func(run *Probes) (rows rowSource, count reader)

type ordersPlan struct {
	open  ordersOpener
	every time.Duration
	where string // the file and line
}

func (c compiler) compileOrders() *ordersPlan {
	var forms []string
	var chosen, unfit bool
	for _, kind := range c.spec.all() {
		lister, canList := kind.(ordersKind)
		if canList {
			forms = append(forms, lister.ordersForm())
		}
		if kind.describe().chosen {
			chosen, unfit = true, unfit || !canList
		}
	}
	plan := &ordersPlan{where: c.Where(c.key)}
	if !chosen || unfit {
		c.Problemf(c.key, "orders are read with %s", listed(forms, "or"))
	} else if kind := c.chooseKind(); kind != nil {
		plan.open = kind.(ordersKind).compileOrders(c)
	}
	plan.every = c.compileEvery()
	return plan
}

func (p *Probes) openOrders(plan ordersPlan, scenario scenarios.Scenario) {
	rows, count := plan.open(p)
	p.listOrders = func(ctx context.Context) (history.Orders, error) {
		return readOrders(ctx, rows, &orderColumns{Scenario: scenario, where: plan.where})
	}
	if count == nil {
		count = func(ctx context.Context) (string, error) {
			orders, err := p.listOrders(ctx)
			return strconv.Itoa(len(orders.Rows)), err
		}
	}
	p.Orders = new(p.gauge(gaugePlan{store: "orders", every: plan.every}, count))
}
