package ledger

import (
	"context"
	"errors"
)

// largeBatch is the size from which the look-ups cost more than the round trips of a second transaction.
const largeBatch = 64

var errNeedsLookUp = errors.New("the batch cannot be stored without looking up its orders")

// storeAsNew stores a large batch without looking up its ids and buyers, which takes a third of the writer's time and
// nearly never finds any. The unique keys refuse exactly what the look-ups would find. If done is false, nothing was
// written, and the caller must use store.
func (l *Ledger) storeAsNew(ctx context.Context, saleID int64, entries []Entry) (stored Stored, done bool, err error) {
	if len(entries) < largeBatch {
		return Stored{}, false, nil
	}
	err = l.transact(ctx, func(tx session) error {
		state, err := tx.lockSale(ctx, saleID)
		if err != nil {
			return err
		}
		// No key keeps a parked order out. There are normally so few that reading all is cheaper than a look-up.
		parked, err := query(ctx, tx, "some_parked", (*seenOrder).columns, len(entries))
		if err != nil {
			return err
		}
		if len(parked) == len(entries) { // there may be more
			return errNeedsLookUp
		}
		seen := make(map[seenOrder]bool, len(parked)+len(entries))
		for _, order := range parked {
			seen[order] = true
		}
		accepted, rejects := sortOut(entries, state, seen, make(map[string]bool, len(entries)), true)
		if len(rejects) > 0 { // they may be redeliveries of stored orders
			return errNeedsLookUp
		}
		stored.New = len(accepted)
		if err = tx.insert(ctx, state.Sale, accepted); l.isDuplicate(err) {
			return errNeedsLookUp
		}
		return err
	})
	if errors.Is(err, errNeedsLookUp) {
		return Stored{}, false, nil
	}
	return stored, true, err
}
