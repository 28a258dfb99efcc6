package target

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // registers the driver

	"seckillctl/internal/redisurl"
)

// Dialect is a kind of SQL database.
type Dialect string

// The dialects. MySQL stands for MariaDB too.
const (
	MySQL    Dialect = "mysql"
	Postgres Dialect = "postgres"
	SQLite   Dialect = "sqlite"
)

// openDatabase connects to nothing yet. Its errors never quote the address.
func (c *compiler) openDatabase(address string) (Dialect, *sql.DB, error) {
	scheme, rest, _ := strings.Cut(address, ":")
	if scheme == "sqlite" {
		db, err := openSQLite(c.beside(strings.TrimPrefix(rest, "//")))
		return SQLite, db, err
	}
	dialect := map[string]Dialect{"mysql": MySQL, "mariadb": MySQL, "postgres": Postgres, "postgresql": Postgres}[scheme]
	rest, hasHost := strings.CutPrefix(rest, "//")
	if dialect == "" || !hasHost {
		return "", nil, errors.New("write the address as mysql://USER:PASSWORD@HOST:PORT/DB, postgres://USER:PASSWORD@HOST:PORT/DB or sqlite:PATH")
	}
	parsed, err := url.Parse(address)
	if err != nil || redisurl.SplitsPassword(rest) {
		return "", nil, errors.New("the address is not a URL; write the host as HOST:PORT, and percent-encode special characters in the password")
	}
	c.notePasswords(address)
	open := map[Dialect]func(*url.URL) (*sql.DB, error){MySQL: openMySQL, Postgres: openPostgres}[dialect]
	db, err := open(parsed)
	return dialect, db, err
}

func openSQLite(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_pragma=busy_timeout(2000)&_pragma=query_only(1)"}
	return sql.Open("sqlite", file.String())
}

func openMySQL(address *url.URL) (*sql.DB, error) {
	options := address.Query()
	socket := options.Get("socket")
	options.Del("socket")
	config, err := mysql.ParseDSN("/?" + options.Encode())
	if err != nil {
		return nil, fmt.Errorf("an option of the address is wrong: %w", err)
	}
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(address.Hostname(), "127.0.0.1"), cmp.Or(address.Port(), "3306"))
	if socket != "" {
		config.Net, config.Addr = "unix", socket
	}
	config.TLS = nil // worked out again, now for the right host
	config.User, config.DBName, config.Logger = address.User.Username(), strings.TrimPrefix(address.Path, "/"), &mysql.NopLogger{}
	config.Passwd, _ = address.User.Password()
	config.MultiStatements = false // a second statement could end the read-only transaction
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

func openPostgres(address *url.URL) (*sql.DB, error) {
	config, err := pgx.ParseConfig(address.String())
	if err != nil {
		return nil, err
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // one statement only, and no plan kept over a setup
	return stdlib.OpenDB(*config), nil
}
