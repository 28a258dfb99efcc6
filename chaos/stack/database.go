package stack

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/stdlib"

	"seckillctl/internal/platform/dburl"
	"seckillctl/internal/platform/sqltext"
)

func (p *Part) useSQLite(context.Context, string) error {
	p.setVersion("SQLite (modernc.org/sqlite " + moduleVersion("modernc.org/sqlite") + ")")
	return nil
}

// LedgerPath is the SQLite file.
func (s *Stack) LedgerPath() string { return filepath.Join(s.dir, "ledger.db") }

// maxConnections is a database's connection limit. For the reference server it covers the read pool and the write pool
// of each API instance and of the worker, and leaves room for the audit.
func (s *Stack) maxConnections() int {
	const beyondPool, others, ofUsers, most = 8, 40, 1000, 4000 // each connection reserves memory at the start
	if !s.isReference {
		return ofUsers
	}
	scenario := s.options.Scenario
	return min((scenario.Stack.Servers+1)*2*(scenario.Server.Overload.LedgerPool.Size+beyondPool)+others, most)
}

// inDatabase calls use with a connection to one database of the part.
func (p *Part) inDatabase(ctx context.Context, database string, use func(*sql.Conn) error) error {
	spec := p.Spec
	spec.Database = database
	address, err := dburl.Parse(spec.URL(p.location))
	if err != nil {
		return err
	}
	var connector driver.Connector
	if address.Postgres != nil {
		connector = stdlib.GetConnector(*address.Postgres)
	} else if connector, err = mysql.NewConnector(address.MySQL); err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(conn)
}

// asker returns a function that runs a query for one text.
func (p *Part) asker(database, query string) func(context.Context) (string, error) {
	return func(ctx context.Context) (answer string, err error) {
		err = p.inDatabase(ctx, database, func(conn *sql.Conn) error {
			return conn.QueryRowContext(ctx, query).Scan(&answer)
		})
		return answer, err
	}
}

// RunSQL runs the statements of a script one by one, on one connection. Its errors name the line in path.
func (p *Part) RunSQL(ctx context.Context, path, script string) error {
	return p.inDatabase(ctx, p.Database, func(conn *sql.Conn) error {
		for _, statement := range sqltext.Dialect(p.Is).Statements(script) {
			if _, err := conn.ExecContext(ctx, statement.Text); err != nil {
				return fmt.Errorf("%s:%d: %w", path, statement.Line, err)
			}
		}
		return nil
	})
}

// findProgram looks in PATH, and then in folders, where packages often install servers.
func findProgram(name string, folders ...string) (path string, found bool) {
	for _, folder := range append([]string{""}, folders...) {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			path, err = filepath.Abs(path)
			return path, err == nil
		}
	}
	return "", false
}

func notInstalled(db, program, debian, brew string) error {
	return fmt.Errorf("%s needs %s, which is not installed; run `sudo apt-get install %s` or `brew install %s`",
		db, program, debian, brew)
}
