package ledger

import (
	"context"
	"time"

	"seckillctl/server/internal/sale"
)

// Register notes that a buyer means to take part in a sale.
func (l *Ledger) Register(ctx context.Context, saleID int64, buyer string) error {
	return l.writing().do(ctx, "register", saleID, buyer)
}

// Registered lists the buyers of a sale.
func (l *Ledger) Registered(ctx context.Context, saleID int64) ([]string, error) {
	return query(ctx, l.reading(), "registered_buyers", oneColumn[string], saleID)
}

// BanNonPayers bans each buyer of the orders who has let at least expiries orders expire and has never paid for one.
func (l *Ledger) BanNonPayers(ctx context.Context, orders []sale.Order, expiries int) error {
	var buyers list
	for _, order := range orders {
		buyers = append(buyers, order.Buyer)
	}
	nonPayers, err := query(ctx, l.reading(), "non_payers", oneColumn[string], buyers, expiries)
	if err != nil || len(nonPayers) == 0 {
		return err
	}
	var made int64
	err = l.transact(ctx, func(tx session) error {
		for _, buyer := range nonPayers {
			banned, err := tx.exec(ctx, "ban", buyer, time.Now().UnixMilli())
			if err != nil {
				return err
			}
			made += banned
		}
		return tx.do(ctx, "revise_bans")
	})
	if err == nil {
		bansMade.Add(float64(made))
	}
	return err
}

// Unban lifts a ban, if there is one.
func (l *Ledger) Unban(ctx context.Context, buyer string) error {
	return l.transact(ctx, func(tx session) error {
		if err := tx.do(ctx, "unban", buyer); err != nil {
			return err
		}
		return tx.do(ctx, "revise_bans")
	})
}

// Banned lists the latest million banned buyers.
func (l *Ledger) Banned(ctx context.Context) ([]string, error) {
	return query(ctx, l.reading(), "banned_buyers", oneColumn[string])
}

// Revisions each rise when their table changes.
type Revisions struct{ Items, Bans int64 }

// Revisions reads the current revisions.
func (l *Ledger) Revisions(ctx context.Context) (Revisions, error) { return l.reading().revisions(ctx) }

func (s session) revisions(ctx context.Context) (Revisions, error) {
	columns := func(r *Revisions) []any { return []any{&r.Items, &r.Bans} }
	return queryOne(ctx, s, "read_revisions", columns, nil)
}
