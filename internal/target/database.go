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
	"seckillctl/internal/sqltext"
)

// openDatabase connects to nothing yet. Its errors never quote the address.
func (c *compiler) openDatabase(address string) (sqltext.Dialect, *sql.DB, error) {
	scheme, rest, _ := strings.Cut(address, ":")
	if scheme == "sqlite" {
		db, err := openSQLite(c.beside(strings.TrimPrefix(rest, "//")))
		return sqltext.SQLite, db, err
	}
	dialect := map[string]sqltext.Dialect{"mysql": sqltext.MySQL, "mariadb": sqltext.MySQL, "postgres": sqltext.Postgres, "postgresql": sqltext.Postgres}[scheme]
	rest, hasHost := strings.CutPrefix(rest, "//")
	if dialect == "" || !hasHost {
		return "", nil, errors.New("write the address as mysql://USER:PASSWORD@HOST:PORT/DB, postgres://USER:PASSWORD@HOST:PORT/DB or sqlite:PATH")
	}
	parsed, err := url.Parse(address)
	if err != nil || redisurl.SplitsPassword(rest) {
		return "", nil, errors.New("the address is not a URL; write the host as HOST:PORT, and percent-encode special characters in the password")
	}
	c.notePasswords(address)
	open := map[sqltext.Dialect]func(*url.URL) (*sql.DB, error){sqltext.MySQL: openMySQL, sqltext.Postgres: openPostgres}[dialect]
	db, err := open(parsed)
	return dialect, db, err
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

func openMySQL(address *url.URL) (*sql.DB, error) {
	options := address.Query()
	take := func(name string) string { // the driver would send it to the server, as SET name = value
		defer options.Del(name)
		return options.Get(name)
	}
	password, _ := address.User.Password()
	socket, user, password := take("socket"), cmp.Or(address.User.Username(), take("user")), cmp.Or(password, take("password"))
	config, err := mysql.ParseDSN("/?" + options.Encode())
	if err != nil {
		return nil, fmt.Errorf("an option of the address is wrong: %w", err)
	}
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(address.Hostname(), "127.0.0.1"), cmp.Or(address.Port(), "3306"))
	if socket != "" {
		config.Net, config.Addr = "unix", socket
	}
	config.TLS = nil // worked out again, now for the right host
	config.User, config.Passwd = user, password
	config.DBName, config.Logger = strings.TrimPrefix(address.Path, "/"), &mysql.NopLogger{}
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
