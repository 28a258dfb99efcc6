package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"seckillctl/server/internal/sale"
)

// Entry is an order on its way into the ledger.
type Entry struct {
	sale.Order
	Epoch int64
}

// Misfit is an entry that the ledger cannot take.
type Misfit struct {
	Entry
	Reason string
}

// IsWhole reports whether an order has all that a stored one needs.
func IsWhole(order sale.Order) bool { return order.ID != "" && order.Buyer != "" && order.Quantity > 0 }

// StoreOrPark commits entries in one transaction. Those seen before change nothing; misfits are parked and returned.
func (l *Ledger) StoreOrPark(ctx context.Context, saleID int64, entries []Entry) (misfits []Misfit, err error) {
	err = l.transact(ctx, func(tx session) error {
		if misfits, err = tx.store(ctx, saleID, entries, true); err != nil {
			return err
		}
		return tx.park(ctx, saleID, misfits)
	})
	return misfits, err
}

// StoreOrDrop is StoreOrPark, except that nothing is kept of the misfits.
func (l *Ledger) StoreOrDrop(ctx context.Context, saleID int64, entries []Entry) (misfits []Misfit, err error) {
	err = l.transact(ctx, func(tx session) error {
		misfits, err = tx.store(ctx, saleID, entries, true)
		return err
	})
	return misfits, err
}

// StoreUnkeyed commits orders with no unique key and no look at the stock.
func (l *Ledger) StoreUnkeyed(ctx context.Context, saleID int64, orders []sale.Order) error {
	return l.transact(ctx, func(tx session) error {
		return tx.insert(ctx, "insert_unkeyed_orders", "take_stock_blindly", saleID, orders)
	})
}

// store sorts the entries out before it writes, so that one misfit does not fail the batch.
// The unique keys and the conditional stock update stand behind it.
func (s session) store(ctx context.Context, saleID int64, entries []Entry, skipParked bool) ([]Misfit, error) {
	standing, err := s.standing(ctx, saleID)
	if err != nil {
		return nil, err
	}
	seen, hasOrder, err := s.lookUp(ctx, saleID, entries)
	if err != nil {
		return nil, err
	}
	var fitting []sale.Order
	var misfits []Misfit
	for _, entry := range entries {
		reason := ""
		switch {
		case seen[sighting{entry.ID, inOrders}] || skipParked && seen[sighting{entry.ID, entry.Epoch}]:
			continue
		case !IsWhole(entry.Order):
			reason = "not a whole order"
		case entry.Epoch != standing.Epoch:
			reason = "won before a rebuild"
		case hasOrder[entry.Buyer]:
			reason = "the buyer already has an order"
		case entry.Quantity > standing.Stock:
			reason = "the ledger has too little stock"
		}
		if reason != "" {
			misfits = append(misfits, Misfit{entry, reason})
			continue
		}
		seen[sighting{entry.ID, inOrders}], hasOrder[entry.Buyer] = true, true
		standing.Stock -= entry.Quantity
		fitting = append(fitting, entry.Order)
	}
	return misfits, s.insert(ctx, "insert_orders", "take_stock", saleID, fitting)
}

// sighting is an order id that is stored, or that is parked under an epoch.
type sighting struct {
	id    string
	epoch int64
}

const inOrders = -1 // not 0, under which unreadable messages are parked

func (s session) lookUp(ctx context.Context, saleID int64, entries []Entry) (seen map[sighting]bool, hasOrder map[string]bool, err error) {
	ids, buyers := make([]string, len(entries)), make([]string, len(entries))
	for i, entry := range entries {
		ids[i], buyers[i] = entry.ID, entry.Buyer
	}
	seen, hasOrder = make(map[sighting]bool, len(entries)), make(map[string]bool, len(entries))
	var found sighting
	if err := s.each(ctx, "seen_orders", []any{asJSON(ids)}, []any{&found.id, &found.epoch}, func() { seen[found] = true }); err != nil {
		return nil, nil, err
	}
	var buyer string
	err = s.each(ctx, "buyers_with_orders", []any{saleID, asJSON(buyers)}, []any{&buyer}, func() { hasOrder[buyer] = true })
	return seen, hasOrder, err
}

func (s session) insert(ctx context.Context, insert, takeStock string, saleID int64, orders []sale.Order) error {
	if len(orders) == 0 {
		return nil
	}
	var units int64
	for _, order := range orders {
		units += order.Quantity
	}
	if _, err := s.exec(ctx, insert, saleID, time.Now().UnixMilli(), asJSON(orders)); err != nil {
		return err
	}
	taken, err := s.exec(ctx, takeStock, saleID, units)
	if err == nil && !taken {
		err = errors.New("the stock changed under the transaction")
	}
	return err
}

func asJSON[T string | sale.Order](list []T) string {
	encoded, _ := json.Marshal(list) // strings and numbers always encode
	return string(encoded)
}
