package probe

import (
	"database/sql"
	"database/sql/driver"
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

// database is an address that has been checked. Runs may share it.
type database struct {
	dialect   sqltext.Dialect
	connector driver.Connector
}

// parseDatabase connects to nothing. Its errors never quote the address.
func parseDatabase(c *parse.Context, address string) (database, error) {
	if scheme, path, _ := strings.Cut(address, ":"); scheme == "sqlite" {
		return parseSQLite(c.Beside(strings.TrimPrefix(path, "//")))
	}
	parsed, err := dburl.Parse(address)
	if err != nil {
		return database{}, err
	}
	c.NotePasswords(address)
	parsed.Trust(c.StoreCAs)
	if config := parsed.Postgres; config != nil {
		config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // one statement only, and no plan kept over a setup
		return database{sqltext.Postgres, stdlib.GetConnector(*config)}, nil
	}
	connector, err := mysql.NewConnector(parsed.MySQL)
	return database{sqltext.MySQL, connector}, err
}

func parseSQLite(path string) (database, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return database{}, err
	}
	file := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_pragma=busy_timeout(2000)&_pragma=query_only(1)"}
	connector, err := sqlite.NewConnector(file.String())
	return database{sqltext.SQLite, connector}, err
}

func (d database) open() *sql.DB {
	db := sql.OpenDB(d.connector)
	if d.dialect == sqltext.SQLite {
		db.SetMaxIdleConns(0) // a kept connection would go on reading a file that setup has replaced
	}
	return db
}
