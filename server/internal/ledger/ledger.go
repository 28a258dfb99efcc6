// Package ledger keeps the sales' final record in SQL.
package ledger

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"
)

//go:embed queries.sql */queries.sql */migrations/*.sql
var files embed.FS

// dialect is what differs between databases. Its SQL is in the folder of its name.
type dialect struct {
	name       string
	migrations goose.Dialect
	// translate turns a query of the shared file into the database's own.
	translate func(query string) string
}

// Ledger is the SQL database. It is safe for concurrent use.
type Ledger struct {
	dialect
	reads, writes *sql.DB
	queries       map[string]string
}

// Open takes an address of the form sqlite:PATH, and opens up to so many connections when they are needed.
func Open(address string, connections int) (*Ledger, error) {
	path, ok := strings.CutPrefix(address, "sqlite:")
	if !ok || path == "" {
		return nil, errors.New("the ledger's address must be sqlite:PATH")
	}
	l, err := openSQLite(path)
	if err != nil {
		return nil, err
	}
	l.reads.SetMaxOpenConns(connections)
	l.reads.SetMaxIdleConns(connections)
	l.queries = map[string]string{}
	for _, file := range []string{"queries.sql", l.name + "/queries.sql"} {
		text, _ := files.ReadFile(file) // embedded
		for _, section := range strings.Split(string(text), "-- name: ")[1:] {
			name, query, _ := strings.Cut(section, "\n")
			query, _, _ = strings.Cut(query, ";")
			l.queries[name] = l.translate(strings.ReplaceAll(query, "{sale}", standingColumns))
		}
	}
	return l, nil
}

// Migrate brings the schema up to date.
func (l *Ledger) Migrate(ctx context.Context) error {
	migrations, err := fs.Sub(files, l.name+"/migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(l.migrations, l.writes, migrations)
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
