// Package ledger keeps the sale's final record in SQL.
package ledger

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver
)

var (
	//go:embed sqlite/migrations/*.sql
	migrations embed.FS
	//go:embed sqlite/queries.sql
	sqliteQueries string
)

// Ledger is the SQL database. It is safe for concurrent use.
type Ledger struct {
	reads, writes *sql.DB
	queries       map[string]string
}

// Open takes an address of the form sqlite:PATH.
func Open(address string) (*Ledger, error) {
	path, ok := strings.CutPrefix(address, "sqlite:")
	if !ok || path == "" {
		return nil, errors.New("the ledger's address must be sqlite:PATH")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A deferred transaction that upgrades to a write would fail at once, whatever the busy timeout.
	file := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=busy_timeout(500)" +
		"&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=cache_size(-65536)"}
	l := &Ledger{queries: namedQueries(sqliteQueries)}
	if l.reads, err = sql.Open("sqlite", file.String()); err != nil {
		return nil, err
	}
	if l.writes, err = sql.Open("sqlite", file.String()); err != nil {
		return nil, errors.Join(err, l.reads.Close())
	}
	const readers = 4
	l.reads.SetMaxOpenConns(readers)
	l.reads.SetMaxIdleConns(readers)
	l.writes.SetMaxOpenConns(1) // SQLite has one writer; waiting in the pool is fairer than its busy loop
	return l, nil
}

func namedQueries(file string) map[string]string {
	queries := map[string]string{}
	for _, section := range strings.Split(file, "-- name: ")[1:] {
		name, query, _ := strings.Cut(section, "\n")
		queries[name] = strings.TrimSpace(query)
	}
	return queries
}

// Migrate brings the schema up to date.
func (l *Ledger) Migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "sqlite/migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, l.writes, files)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	if err != nil {
		return fmt.Errorf("cannot migrate the ledger: %w", err)
	}
	return nil
}

// Close releases the connections.
func (l *Ledger) Close() error { return errors.Join(l.reads.Close(), l.writes.Close()) }

// session runs named queries, in a transaction or outside one.
type session struct {
	queries map[string]string
	db      interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
}

func (l *Ledger) reading() session { return session{l.queries, l.reads} }
func (l *Ledger) writing() session { return session{l.queries, l.writes} }

func (l *Ledger) transact(ctx context.Context, work func(session) error) error {
	tx, err := l.writes.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := work(session{l.queries, tx}); err != nil {
		return err
	}
	return tx.Commit()
}

// exec reports whether the statement changed a row.
func (s session) exec(ctx context.Context, name string, args ...any) (bool, error) {
	result, err := s.db.ExecContext(ctx, s.queries[name], args...)
	if err != nil {
		return false, fmt.Errorf("%s: %w", name, err)
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}

// each scans every row into columns, and calls row after each.
func (s session) each(ctx context.Context, name string, args, columns []any, row func()) error {
	rows, err := s.db.QueryContext(ctx, s.queries[name], args...)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		row()
	}
	return rows.Err()
}
