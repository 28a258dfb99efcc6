package target

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
)

const maxOrders = 50_000_000

// rowSource streams a table. It calls header once, before any row.
type rowSource func(ctx context.Context, header func(names []string) error, row func(values []string) error) error

func (c *compiler) compileOrders(key string, spec probeSpec) {
	var source rowSource
	count := func(ctx context.Context) (string, error) {
		orders, err := c.readOrders(ctx, source)
		return strconv.Itoa(len(orders.Rows)), err
	}
	switch {
	case spec.readsRedis() || spec.readsRabbitMQ():
		c.source.Problemf(key, "orders are read with {db, sql}, {http, json} or {run}")
	case spec.HTTP+spec.Run == "":
		query := c.compileQuery(key, spec)
		c.Probes.OrdersQuery, source, count = &query, query.Rows, query.count
	case spec.HTTP+spec.JSON != "":
		source = jsonRows(c.compileProbe(key, spec, maxProbeOutput))
	default:
		source = tableRows(c.compileProbe(key, spec, maxProbeOutput))
	}
	c.Probes.Orders = c.gauge("orders", count, c.compileEvery(key, spec), false)
	c.Probes.listOrders = func(ctx context.Context) (history.Orders, error) { return c.readOrders(ctx, source) }
}

func (t *Target) readOrders(ctx context.Context, source rowSource) (history.Orders, error) {
	orders := history.Orders{Rows: []history.Order{}}
	id, user, quantity, state := -1, -1, -1, -1
	header := func(names []string) error {
		find := func(name string) int {
			return slices.IndexFunc(names, func(column string) bool { return strings.EqualFold(column, name) })
		}
		id, user, quantity, state = find("order_id"), find("user_id"), find("quantity"), find("state")
		if id < 0 || user < 0 {
			return fmt.Errorf("it needs the columns order_id and user_id, and has %s; name them with AS", strings.Join(names, ", "))
		}
		if quantity < 0 && t.SellsSeveral {
			return fmt.Errorf("buyers ask for several units, so it needs a quantity column too")
		}
		return nil
	}
	err := source(ctx, header, func(values []string) error {
		if len(orders.Rows) == maxOrders {
			return fmt.Errorf("more than the limit of %d orders; select this sale's only", maxOrders)
		}
		order := history.Order{ID: values[id], Buyer: values[user], Quantity: 1}
		if order.ID == "0" { // as in replies, no id
			order.ID = ""
		}
		if order.Buyer == "" {
			return fmt.Errorf("order %s has no user_id", order.ID)
		}
		if !utf8.ValidString(order.ID) || !utf8.ValidString(order.Buyer) { // the stored audit could not tell such ids apart
			return fmt.Errorf("order %q of %q has a binary id; select it as text, as the service's replies write it", order.ID, order.Buyer)
		}
		if quantity >= 0 {
			units, err := parseWhole(values[quantity])
			if err != nil || units < 1 {
				return fmt.Errorf("order %s has the quantity %q; it must be a whole number from 1 up", order.ID, values[quantity])
			}
			order.Quantity = int(units)
		}
		if state >= 0 {
			states := []string{string(history.Unpaid), string(history.Paid), string(history.Cancelled)}
			known := slices.Index(states, strings.ToLower(values[state]))
			if known < 0 {
				return fmt.Errorf("order %s: %s; map yours with CASE", order.ID, input.Unknown("state", values[state], states))
			}
			order.State = history.State(states[known])
		}
		orders.Rows = append(orders.Rows, order)
		return nil
	})
	orders.HasState = state >= 0
	return orders, err
}
