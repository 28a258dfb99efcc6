package ledger

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"seckillctl/server/internal/sale"
)

// ErrCommitUnknown marks a transaction that may or may not have been committed. After any other error it was not.
// A failed statement outside a transaction may always have taken effect.
var ErrCommitUnknown = errors.New("the result of the commit is not known")

// session runs named queries, in a transaction or outside one.
type session struct {
	*Ledger
	pool *sql.DB
	tx   *sql.Tx // nil outside one
}

type connection interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

func (l *Ledger) reading() session { return session{Ledger: l, pool: l.reads} }
func (l *Ledger) writing() session { return session{Ledger: l, pool: l.writes} }

// withTimeout calls cancel if step does not return within the ledger's timeout.
func (l *Ledger) withTimeout(cancel context.CancelFunc, step func() error) error {
	if l.timeout == 0 {
		return step()
	}
	timer := time.AfterFunc(l.timeout, cancel)
	err := step()
	if inTime := timer.Stop(); err != nil && !inTime {
		return fmt.Errorf("the database gave no answer in %s: %w", l.timeout, context.DeadlineExceeded)
	}
	return err
}

// transact applies the timeout to each statement and not to the whole transaction, because a preload takes long.
func (l *Ledger) transact(ctx context.Context, work func(session) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var tx *sql.Tx
	err := l.withTimeout(cancel, func() (err error) {
		tx, err = l.writes.BeginTx(ctx, nil)
		return err
	})
	if err != nil {
		return err
	}
	defer func() { _ = l.withTimeout(cancel, tx.Rollback) }()
	if err := work(session{Ledger: l, tx: tx}); err != nil {
		return err
	}
	if err := l.withTimeout(cancel, tx.Commit); err != nil {
		return fmt.Errorf("%w: %w", ErrCommitUnknown, err)
	}
	return nil
}

// send calls use exactly once, with the text and the arguments of the named query.
func (s session) send(
	ctx context.Context, name string, args []any, use func(context.Context, connection, string, []any) error,
) error {
	text := s.queries[name]
	if s.bind != nil {
		text, args = s.bind(text, args)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err := s.withTimeout(cancel, func() error {
		if s.tx != nil {
			return use(ctx, s.tx, text, args)
		}
		conn, err := s.pool.Conn(ctx) // sql.DB would resend the query whenever the driver considers that safe
		if err != nil {
			return err
		}
		defer conn.Close()
		return use(ctx, conn, text, args)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// exec returns how many rows the statement changed. MySQL leaves out a row that it set to the values it had.
func (s session) exec(ctx context.Context, name string, args ...any) (changed int64, err error) {
	err = s.send(ctx, name, args, func(ctx context.Context, conn connection, text string, args []any) error {
		result, err := conn.ExecContext(ctx, text, args...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	return changed, err
}

func (s session) do(ctx context.Context, name string, args ...any) error {
	_, err := s.exec(ctx, name, args...)
	return err
}

// query returns a value for each row. columns says where in a value they go.
func query[T any](ctx context.Context, s session, name string, columns func(*T) []any, args ...any) ([]T, error) {
	var row T
	values, targets := []T{}, columns(&row)
	err := s.send(ctx, name, args, func(ctx context.Context, conn connection, text string, args []any) error {
		rows, err := conn.QueryContext(ctx, text, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			values = append(values, row)
		}
		return rows.Err()
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

// queryOne is query for one row, with the error to give if there is none.
func queryOne[T any](
	ctx context.Context, s session, name string, columns func(*T) []any, none error, args ...any,
) (found T, err error) {
	values, err := query(ctx, s, name, columns, args...)
	if err != nil {
		return found, err
	}
	if len(values) == 0 {
		return found, none
	}
	return values[0], nil
}

func oneColumn[T any](value *T) []any { return []any{value} }

func orderColumns(o *sale.Order) []any { return []any{&o.ID, &o.Buyer, &o.Quantity} }

// list is the argument for a ?*. Its value is SQLite's; the other dialects bind it.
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
