// Package database reads a user's MySQL, PostgreSQL or SQLite database, for probes and captures.
package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"modernc.org/sqlite"

	"seckillctl/internal/platform/dburl"
	"seckillctl/internal/platform/sqltext"
	"seckillctl/internal/service/internal/parse"
)

// Address is one that has been checked. Runs may share it.
type Address struct {
	Dialect   sqltext.Dialect
	connector driver.Connector
}

// Parse connects to nothing. Its errors never quote the address.
func Parse(c *parse.Context, address string) (Address, error) {
	if scheme, path, _ := strings.Cut(address, ":"); scheme == "sqlite" {
		return parseSQLite(c.Beside(strings.TrimPrefix(path, "//")))
	}
	parsed, err := dburl.Parse(address)
	if err != nil {
		return Address{}, err
	}
	c.NotePasswords(address)
	parsed.Trust(c.StoreCAs)
	if config := parsed.Postgres; config != nil {
		config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // one statement only, and no plan kept over a setup
		return Address{sqltext.Postgres, stdlib.GetConnector(*config)}, nil
	}
	parsed.MySQL.InterpolateParams = false // values stay arguments, whatever the address asks for
	connector, err := mysql.NewConnector(parsed.MySQL)
	return Address{sqltext.MySQL, connector}, err
}

func parseSQLite(path string) (Address, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Address{}, err
	}
	file := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_pragma=busy_timeout(2000)&_pragma=query_only(1)"}
	connector, err := sqlite.NewConnector(file.String())
	return Address{sqltext.SQLite, connector}, err
}

// Open makes no connection yet.
func (d Address) Open() *sql.DB {
	db := sql.OpenDB(d.connector)
	if d.Dialect == sqltext.SQLite {
		db.SetMaxIdleConns(0) // a kept connection would go on reading a file that setup has replaced
	}
	return db
}

// BeginReading starts a transaction that keeps a mistaken query from writing. Roll it back at the end.
func BeginReading(ctx context.Context, db *sql.DB) (*sql.Tx, error) {
	const notSupportedYet = 1235 // MySQL's number for that error
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok && refusal.Number == notSupportedYet {
		return db.BeginTx(ctx, nil) // TiDB has no read-only transactions; this one is rolled back all the same
	}
	return tx, err
}
