package ledger

import (
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
)

var sqliteDialect = dialect{
	name: "sqlite", migrations: goose.DialectSQLite3,
	translate: strings.NewReplacer("?*", "SELECT value FROM json_each(?)").Replace,
	isDuplicate: func(err error) bool {
		const primaryKey, unique = 1555, 2067 // SQLITE_CONSTRAINT_PRIMARYKEY and SQLITE_CONSTRAINT_UNIQUE
		refusal, ok := errors.AsType[*sqlite.Error](err)
		return ok && (refusal.Code() == primaryKey || refusal.Code() == unique)
	},
}

func openSQLite(path string) (*Ledger, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A deferred transaction that upgrades to a write would fail at once, whatever the busy timeout.
	file := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=busy_timeout(500)" +
		"&_pragma=journal_mode(wal)&_pragma=synchronous(full)"}
	l := &Ledger{dialect: sqliteDialect}
	if l.reads, err = sql.Open("sqlite", file.String()); err != nil {
		return nil, err
	}
	if l.writes, err = sql.Open("sqlite", file.String()+"&_pragma=cache_size(-65536)"); err != nil {
		return nil, errors.Join(err, l.reads.Close())
	}
	l.writes.SetMaxOpenConns(1) // SQLite has one writer; waiting in the pool is fairer than its busy loop
	return l, nil
}
