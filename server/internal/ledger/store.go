package ledger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"seckillctl/server/internal/sale"
)

// Entry is an order on its way into the ledger.
type Entry struct {
	sale.Order
	Epoch int64
}

// Reject is an entry that the ledger cannot take.
type Reject struct {
	Entry
	Reason string
}

// IsComplete reports whether an order has an id, a buyer and a quantity.
func IsComplete(order sale.Order) bool {
	return order.ID != "" && order.Buyer != "" && order.Quantity > 0
}

// Stored is the result of storing a batch. Entries that were seen before count in neither field.
type Stored struct {
	New     int
	Rejects []Reject
}

// StoreOrPark commits entries in one transaction. Entries that were seen before change nothing, and rejects are parked.
func (l *Ledger) StoreOrPark(ctx context.Context, saleID int64, entries []Entry) (stored Stored, err error) {
	if stored, done, err := l.storeAsNew(ctx, saleID, entries); done {
		return stored, err
	}
	err = l.transact(ctx, func(tx session) error {
		if stored, err = tx.store(ctx, saleID, entries, true); err != nil {
			return err
		}
		return tx.park(ctx, saleID, stored.Rejects)
	})
	return stored, err
}

// StoreOrDrop is like StoreOrPark, but it discards the rejects.
func (l *Ledger) StoreOrDrop(ctx context.Context, saleID int64, entries []Entry) (stored Stored, err error) {
	if stored, done, err := l.storeAsNew(ctx, saleID, entries); done {
		return stored, err
	}
	err = l.transact(ctx, func(tx session) error {
		stored, err = tx.store(ctx, saleID, entries, true)
		return err
	})
	return stored, err
}

// StoreUnkeyed commits orders with no unique key and without checking the stock.
func (l *Ledger) StoreUnkeyed(ctx context.Context, saleID int64, orders []sale.Order) error {
	return l.Transact(ctx, saleID, func(tx Statements) error {
		_, units := idsOf(orders)
		if err := tx.Take(ctx, units); err != nil {
			return err
		}
		return tx.AddOrders(ctx, orders...)
	})
}

// store checks the entries before it writes, so that one reject does not fail the batch. The unique keys and the
// conditional stock update are a second check.
func (s session) store(ctx context.Context, saleID int64, entries []Entry, skipParked bool) (Stored, error) {
	state, err := s.lockSale(ctx, saleID)
	if err != nil {
		return Stored{}, err
	}
	seen, hasOrder, err := s.lookUp(ctx, saleID, entries)
	if err != nil {
		return Stored{}, err
	}
	accepted, rejects := sortOut(entries, state, seen, hasOrder, skipParked)
	return Stored{len(accepted), rejects}, s.insert(ctx, state.Sale, accepted)
}

// sortOut leaves out the entries that were seen before, and adds those that it accepts to seen and hasOrder.
func sortOut(
	entries []Entry, state SaleState, seen map[seenOrder]bool, hasOrder map[string]bool, skipParked bool,
) (accepted []sale.Order, rejects []Reject) {
	accepted = make([]sale.Order, 0, len(entries))
	for _, entry := range entries {
		reason := ""
		switch {
		case seen[seenOrder{entry.ID, inOrders}] || skipParked && seen[seenOrder{entry.ID, entry.Epoch}]:
			continue
		case !IsComplete(entry.Order):
			reason = "not a whole order"
		case entry.Epoch != state.Epoch:
			reason = "won before a rebuild"
		case hasOrder[entry.Buyer]:
			reason = "the buyer already has an order"
		case entry.Quantity > state.Stock:
			reason = "the ledger has too little stock"
		}
		if reason != "" {
			rejects = append(rejects, Reject{entry, reason})
			continue
		}
		seen[seenOrder{entry.ID, inOrders}], hasOrder[entry.Buyer] = true, true
		state.Stock -= entry.Quantity
		accepted = append(accepted, entry.Order)
	}
	return accepted, rejects
}

// seenOrder is an order id that is stored, or that is parked under an epoch.
type seenOrder struct {
	id    string
	epoch int64
}

func (s *seenOrder) columns() []any { return []any{&s.id, &s.epoch} }

const inOrders = -1 // not 0, under which unreadable messages are parked

func (s session) lookUp(
	ctx context.Context, saleID int64, entries []Entry,
) (seen map[seenOrder]bool, hasOrder map[string]bool, err error) {
	ids, buyers := make(list, len(entries)), make(list, len(entries))
	for i, entry := range entries {
		ids[i], buyers[i] = entry.ID, entry.Buyer
	}
	seenOrders, err := query(ctx, s, "seen_orders", (*seenOrder).columns, saleID, ids, ids)
	if err != nil {
		return nil, nil, err
	}
	holders, err := query(ctx, s, "buyers_with_orders", oneColumn[string], saleID, buyers)
	seen, hasOrder = make(map[seenOrder]bool, len(entries)), make(map[string]bool, len(entries))
	for _, found := range seenOrders {
		seen[found] = true
	}
	for _, buyer := range holders {
		hasOrder[buyer] = true
	}
	return seen, hasOrder, err
}

func (s session) insert(ctx context.Context, terms sale.Sale, orders []sale.Order) error {
	if len(orders) == 0 {
		return nil
	}
	now, expires := time.Now(), time.Time{}
	if terms.PayWithin > 0 {
		expires = now.Add(terms.PayWithin)
	}
	err := s.do(ctx, "insert_orders", terms.ID, now.UnixMilli(), sale.UnixMilli(expires), asJSON(orders))
	if err != nil {
		return err
	}
	_, units := idsOf(orders)
	if taken, err := s.exec(ctx, "take_stock", units, terms.ID, units); err != nil || taken == 0 {
		return cmp.Or(err, errors.New("the stock changed during the transaction"))
	}
	return s.lockCoupons(ctx, orders)
}
