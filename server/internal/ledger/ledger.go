// Package ledger keeps the sales' final record in SQL.
package ledger

import (
	"database/sql"
	"database/sql/driver"
	"embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pressly/goose/v3"

	"seckillctl/internal/platform/dburl"
)

//go:embed queries.sql */queries.sql */migrations/*.sql
var files embed.FS

// dialect is what differs between databases. Its SQL is in the folder of its name.
type dialect struct {
	name       string
	migrations goose.Dialect
	// translate turns a query of the shared file into the database's own.
	translate func(query string) string
	// bind, if set, gives the lists among a query's arguments the form that the driver takes.
	bind func(query string, args []any) (string, []any)
	// isDuplicate reports whether a unique key refused a statement.
	isDuplicate func(error) bool
}

// The timeouts for a database server. The one for a row lock is shorter than the one for a statement, so that the error
// names the lock.
const (
	dialTimeout      = 5 * time.Second
	lockTimeout      = 25 * time.Second
	statementTimeout = 30 * time.Second
	idleTimeout      = 2 * time.Minute // before a silent client loses its row locks; more than the longest --work
)

// Ledger is the SQL database. It is safe for concurrent use.
type Ledger struct {
	dialect
	// Reads have a pool of their own, so that transactions that queue for a row cannot starve them.
	reads, writes *sql.DB
	server        driver.Connector // nil for SQLite
	timeout       time.Duration    // for one statement; zero for SQLite, which has no network connection
	queries       map[string]string
}

// Open takes sqlite:PATH, or a mysql://, mariadb:// or postgres:// URL. connections limits the pool for reading and,
// except on SQLite, the pool for writing. Connections are opened when they are needed.
func Open(address string, connections int) (l *Ledger, err error) {
	if path, ok := strings.CutPrefix(address, "sqlite:"); ok && path != "" {
		l, err = openSQLite(path)
	} else {
		l, err = openServer(address, connections)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the ledger: %w", err)
	}
	keepUpTo(l.reads, connections)
	l.queries = l.loadQueries()
	return l, nil
}

func keepUpTo(pool *sql.DB, connections int) {
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
}

// loadQueries returns the queries by name. A dialect's own query replaces a shared one of the same name.
func (d dialect) loadQueries() map[string]string {
	queries := map[string]string{}
	for _, file := range []string{"queries.sql", d.name + "/queries.sql"} {
		text, _ := files.ReadFile(file) // embedded
		for _, section := range strings.Split(string(text), "-- name: ")[1:] {
			name, query, _ := strings.Cut(section, "\n")
			query, _, _ = strings.Cut(query, ";")
			queries[name] = d.translate(strings.ReplaceAll(query, "{sale}", saleStateColumns))
		}
	}
	return queries
}

func openServer(address string, connections int) (*Ledger, error) {
	parsed, err := dburl.Parse(address)
	if err != nil {
		return nil, err
	}
	l := &Ledger{timeout: statementTimeout}
	if parsed.Postgres != nil {
		l.dialect, l.server = postgresDialect, connectPostgres(parsed.Postgres)
	} else {
		l.dialect = mysqlDialect
		if l.server, err = connectMySQL(parsed.MySQL); err != nil {
			return nil, err
		}
	}
	l.reads, l.writes = sql.OpenDB(l.server), sql.OpenDB(l.server)
	keepUpTo(l.writes, connections)
	return l, nil
}

// Close releases the connections.
func (l *Ledger) Close() error { return errors.Join(l.reads.Close(), l.writes.Close()) }
