package ledger

import (
	"context"
	"errors"
	"slices"

	"seckillctl/server/internal/sale"
)

// ErrNoItem is the error for an id that the ledger does not know.
var ErrNoItem = errors.New("no such item")

// Item is what a buyer reads before buying.
type Item struct {
	Title       string `json:"title"`
	Description string `json:"description"`
}

// Item reads one item.
func (l *Ledger) Item(ctx context.Context, id int64) (Item, error) {
	columns := func(i *Item) []any { return []any{&i.Title, &i.Description} }
	return queryOne(ctx, l.reading(), "read_item", columns, ErrNoItem, id)
}

// ItemIDs lists the ids of all items, in ascending order.
func (l *Ledger) ItemIDs(ctx context.Context) ([]int64, error) {
	return query(ctx, l.reading(), "item_ids", oneColumn[int64])
}

// PutItem adds or replaces an item.
func (l *Ledger) PutItem(ctx context.Context, id int64, item Item) error {
	return l.transact(ctx, func(tx session) error {
		if err := tx.do(ctx, "revise_items"); err != nil { // first, so that two puts take turns
			return err
		}
		if err := tx.do(ctx, "delete_item", id); err != nil {
			return err
		}
		return tx.do(ctx, "insert_item", id, item.Title, item.Description)
	})
}

// StoreVisits returns how many of the visits were new. One whose id cannot be stored is dropped.
func (l *Ledger) StoreVisits(ctx context.Context, visits []sale.Visit) (int64, error) {
	visits = slices.DeleteFunc(slices.Clone(visits), func(v sale.Visit) bool { return !isKey(v.ID) })
	return l.writing().exec(ctx, "insert_visits", asJSON(visits))
}
