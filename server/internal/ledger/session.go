package ledger

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"

	"seckillctl/server/internal/sale"
)

// session runs named queries, in a transaction or outside one.
type session struct {
	*Ledger
	db interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
}

func (l *Ledger) reading() session { return session{l, l.reads} }
func (l *Ledger) writing() session { return session{l, l.writes} }

func (l *Ledger) transact(ctx context.Context, work func(session) error) error {
	tx, err := l.writes.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := work(session{l, tx}); err != nil {
		return err
	}
	return tx.Commit()
}

// exec returns how many rows the statement changed.
func (s session) exec(ctx context.Context, name string, args ...any) (int64, error) {
	result, err := s.db.ExecContext(ctx, s.queries[name], args...)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return result.RowsAffected()
}

func (s session) do(ctx context.Context, name string, args ...any) error {
	_, err := s.exec(ctx, name, args...)
	return err
}

// query returns a value for each row. columns says where in a value they go.
func query[T any](ctx context.Context, s session, name string, columns func(*T) []any, args ...any) ([]T, error) {
	rows, err := s.db.QueryContext(ctx, s.queries[name], args...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	defer rows.Close()
	var row T
	values, targets := []T{}, columns(&row)
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		values = append(values, row)
	}
	return values, rows.Err()
}

// queryOne is query for one row, with the error to give if there is none.
func queryOne[T any](ctx context.Context, s session, name string, columns func(*T) []any, none error, args ...any) (found T, err error) {
	values, err := query(ctx, s, name, columns, args...)
	if err != nil {
		return found, err
	}
	if len(values) == 0 {
		return found, none
	}
	return values[0], nil
}

func alone[T any](value *T) []any { return []any{value} }

func orderColumns(o *sale.Order) []any { return []any{&o.ID, &o.Buyer, &o.Quantity} }

// list is the argument for a ?*.
type list []string

func (l list) Value() (driver.Value, error) { return asJSON(l), nil }

func idsOf(orders []sale.Order) (ids list, units int64) {
	for _, order := range orders {
		ids, units = append(ids, order.ID), units+order.Quantity
	}
	return ids, units
}

func asJSON[T string | sale.Order | sale.Visit](values []T) string {
	encoded, _ := json.Marshal(values) // strings and numbers always encode
	return string(encoded)
}
