package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/request"
)

const maxOrders = 50_000_000

// rowSource streams a table. It calls header once, before any row.
type rowSource func(ctx context.Context, header func(names []string) error, row func(values []string) error) error

// ordersOpener is opener for the orders. count is nil if they can be counted only by reading them all.
type ordersOpener func(run *Probes) (rows rowSource, count reader)

type ordersPlan struct {
	open  ordersOpener
	every time.Duration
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
	plan := &ordersPlan{}
	if !chosen || unfit {
		c.Problemf(c.key, "orders are read with %s", listed(forms, "or"))
	} else if kind := c.chooseKind(); kind != nil {
		plan.open = kind.(ordersKind).compileOrders(c)
	}
	plan.every = c.compileEvery()
	return plan
}

func (p *Probes) openOrders(plan ordersPlan, needQuantity bool) {
	rows, count := plan.open(p)
	p.listOrders = func(ctx context.Context) (history.Orders, error) { return readOrders(ctx, rows, needQuantity) }
	if count == nil {
		count = func(ctx context.Context) (string, error) {
			orders, err := p.listOrders(ctx)
			return strconv.Itoa(len(orders.Rows)), err
		}
	}
	p.Orders = new(p.gauge(gaugePlan{store: "orders", every: plan.every}, count))
}

// orderColumns is the position of each column, or -1.
type orderColumns struct{ id, user, quantity, state int }

func readOrders(ctx context.Context, source rowSource, needQuantity bool) (history.Orders, error) {
	orders := history.Orders{Rows: []history.Order{}}
	var at orderColumns
	header := func(names []string) error {
		find := func(name string) int {
			return slices.IndexFunc(names, func(column string) bool { return strings.EqualFold(column, name) })
		}
		at = orderColumns{find("order_id"), find("user_id"), find("quantity"), find("state")}
		orders.HasState = at.state >= 0
		if at.id < 0 || at.user < 0 {
			return fmt.Errorf("it needs the columns order_id and user_id, and has %s; name them with AS",
				strings.Join(names, ", "))
		}
		if at.quantity < 0 && needQuantity {
			return errors.New("buyers ask for several units, so it needs a quantity column too")
		}
		return nil
	}
	err := source(ctx, header, func(values []string) error {
		if len(orders.Rows) == maxOrders {
			return fmt.Errorf("there are more than the limit of %d orders; select only those of this sale", maxOrders)
		}
		order, err := at.parse(values)
		if err == nil {
			orders.Rows = append(orders.Rows, order)
		}
		return err
	})
	return orders, err
}

var orderStates = []string{string(history.Unpaid), string(history.Paid), string(history.Cancelled)}

func (at orderColumns) parse(values []string) (history.Order, error) {
	order := history.Order{ID: values[at.id], Buyer: values[at.user], Quantity: 1}
	if order.ID == request.NoOrder {
		order.ID = ""
	}
	if order.Buyer == "" {
		return order, fmt.Errorf("order %s has no user_id", order.ID)
	}
	if !utf8.ValidString(order.ID) || !utf8.ValidString(order.Buyer) { // the stored audit could not tell such ids apart
		return order, fmt.Errorf("order %q of %q has a binary id; select it as text, as the service's replies write it",
			order.ID, order.Buyer)
	}
	if at.quantity >= 0 {
		units, err := parseWhole(values[at.quantity])
		if err != nil || units < 1 {
			return order, fmt.Errorf("order %s has the quantity %q; it must be a whole number from 1 up",
				order.ID, values[at.quantity])
		}
		order.Quantity = int(units)
	}
	if at.state >= 0 {
		known := slices.Index(orderStates, strings.ToLower(values[at.state]))
		if known < 0 {
			return order, fmt.Errorf("order %s: %s; map yours with CASE",
				order.ID, input.Unknown("state", values[at.state], orderStates))
		}
		order.State = history.State(orderStates[known])
	}
	return order, nil
}
