package target

import (
	"database/sql"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // registers the driver

	"seckillctl/internal/platform/dburl"
	"seckillctl/internal/platform/sqltext"
)

// openDatabase connects to nothing yet. Its errors never quote the address.
func (c *compiler) openDatabase(address string) (sqltext.Dialect, *sql.DB, error) {
	scheme, rest, _ := strings.Cut(address, ":")
	if scheme == "sqlite" {
		db, err := openSQLite(c.beside(strings.TrimPrefix(rest, "//")))
		return sqltext.SQLite, db, err
	}
	parsed, err := dburl.Parse(address)
	if err != nil {
		return "", nil, err
	}
	c.notePasswords(address)
	parsed.Trust(c.storeCAs)
	if config := parsed.Postgres; config != nil {
		config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // one statement only, and no plan kept over a setup
		return sqltext.Postgres, stdlib.OpenDB(*config), nil
	}
	connector, err := mysql.NewConnector(parsed.MySQL)
	if err != nil {
		return sqltext.MySQL, nil, err
	}
	return sqltext.MySQL, sql.OpenDB(connector), nil
}

func openSQLite(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_pragma=busy_timeout(2000)&_pragma=query_only(1)"}
	db, err := sql.Open("sqlite", file.String())
	if err == nil {
		db.SetMaxIdleConns(0) // a kept connection would go on reading a file that setup has replaced
	}
	return db, err
}
