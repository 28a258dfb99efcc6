package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/request"
	"seckillctl/scenarios"
)

const maxOrders = 50_000_000

// orderColumns reads the rows of one scenario's orders.
type orderColumns struct {
	scenarios.Scenario
	where string // the probe's file and line

	id, user, quantity, state, item, seat, charges int // the position of each column, or -1
}

func (at *orderColumns) find(names []string) error {
	for name, position := range map[string]*int{
		"order_id": &at.id, "user_id": &at.user, "quantity": &at.quantity, "state": &at.state,
		"item": &at.item, "seat": &at.seat, "charges": &at.charges,
	} {
		*position = slices.IndexFunc(names, func(column string) bool { return strings.EqualFold(column, name) })
	}
	const lacks = "%s, so it needs %s column too"
	switch {
	case at.id < 0 || at.user < 0:
		return fmt.Errorf("it needs the columns order_id and user_id, and has %s; name them with AS",
			strings.Join(names, ", "))
	case at.quantity < 0 && at.Crowd.Quantity.Max > 1:
		return fmt.Errorf(lacks, "buyers ask for several units", "a quantity")
	case at.item < 0 && at.Sale.Items != nil:
		return fmt.Errorf("%s: "+lacks, at.where, "the sale has items", "an item")
	case at.seat < 0 && at.Sale.Seats != nil:
		return fmt.Errorf("%s: "+lacks, at.where, "the sale has seats", "a seat")
	case at.state < 0 && at.Sale.TakesStock == scenarios.AtPayment:
		return fmt.Errorf("%s: "+lacks, at.where, "the sale takes its stock at payment", "a state")
	}
	return nil
}

func readOrders(ctx context.Context, source rowSource, at *orderColumns) (history.Orders, error) {
	orders := history.Orders{Rows: []history.Order{}}
	header := func(names []string) error {
		err := at.find(names)
		orders.HasState, orders.HasSeat, orders.HasCharges = at.state >= 0, at.seat >= 0, at.charges >= 0
		return err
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

func (at *orderColumns) parse(values []string) (history.Order, error) {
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
	if at.charges >= 0 && values[at.charges] != "" { // an outer join gives NULL for no charge
		charges, err := parseWhole(values[at.charges])
		if err != nil || charges < 0 {
			return order, fmt.Errorf("%s: order %s has %q charges; it must be a count from 0 up",
				at.where, order.ID, values[at.charges])
		}
		order.Charges = int(charges)
	}
	if at.seat >= 0 {
		order.Seat = strings.TrimSpace(values[at.seat])
	}
	if seats := at.Sale.SeatIDs(); seats != nil && order.Seat != "" && !slices.Contains(seats, order.Seat) {
		return order, fmt.Errorf("%s: order %s is for the seat %q, which is not in sale.seats; "+
			"list the seat there, or select it as the buy request writes it", at.where, order.ID, order.Seat)
	}
	if at.Sale.Items != nil {
		order.Item = strings.TrimSpace(values[at.item])
		if _, onSale := (*at.Sale.Items)[order.Item]; !onSale {
			return order, fmt.Errorf("%s: order %s is for the item %q, which is not in sale.items; "+
				"list the item there, or select only the orders of this sale", at.where, order.ID, order.Item)
		}
	}
	return order, nil
}
