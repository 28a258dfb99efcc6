package stack

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"os/exec"
	"path/filepath"
)

// ledgerName is the name of the database and of its user.
const ledgerName = "seckill"

var databases = []part{
	{name: "sqlite", start: (*Stack).useSQLite},
	{
		name: "mysql", start: (*Stack).startMySQL,
		software: software{image: "mariadb:11.4.5", installed: func() error { _, err := findMySQL(); return err }},
	},
	{
		name: "postgres", start: (*Stack).startPostgres,
		software: software{image: "postgres:17.5", installed: func() error { _, err := findPostgres(); return err }},
	},
}

func (s *Stack) useSQLite(context.Context, string) error {
	s.ledgerAt = func(string) string { return "sqlite:" + s.LedgerPath() }
	s.setPart("ledger", "SQLite (modernc.org/sqlite "+moduleVersion("modernc.org/sqlite")+")")
	return nil
}

// LedgerPath is the SQLite file.
func (s *Stack) LedgerPath() string { return filepath.Join(s.dir, "ledger.db") }

// ledgerConnections is the database's connection limit. It covers the read pool and the write pool of each API instance
// and of the worker, and leaves room for the audit.
func (s *Stack) ledgerConnections() int {
	const beyondPool, others, most = 8, 40, 4000 // each connection reserves memory at the start
	scenario := s.options.Scenario
	return min((scenario.Stack.Servers+1)*2*(scenario.Server.Overload.LedgerPool.Size+beyondPool)+others, most)
}

// startDatabase starts a prepared node. versionQuery returns the name and version for the report.
func (s *Stack) startDatabase(
	ctx context.Context, node *Node, image string, connector driver.Connector, versionQuery string,
) error {
	ask := func(ctx context.Context) (version string, err error) {
		db := sql.OpenDB(connector)
		defer db.Close()
		err = db.QueryRowContext(ctx, versionQuery).Scan(&version)
		return version, err
	}
	s.DB, node.ping = node, func(ctx context.Context) error {
		_, err := ask(ctx)
		return err
	}
	if err := node.Start(ctx); err != nil {
		return err
	}
	version, err := ask(ctx)
	s.setPart("ledger", withImage(version, image))
	return err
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
	return fmt.Errorf("--db %s needs %s, which is not installed; run `sudo apt-get install %s` or `brew install %s`",
		db, program, debian, brew)
}
