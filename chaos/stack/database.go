package stack

import (
	"context"
	"path/filepath"
)

var databases = []part{{name: "sqlite", start: (*Stack).useSQLite}}

func (s *Stack) useSQLite(context.Context) error {
	s.ledgerAt = func(string) string { return "sqlite:" + s.LedgerPath() }
	s.setPart("ledger", "SQLite (modernc.org/sqlite "+moduleVersion("modernc.org/sqlite")+")")
	return nil
}

// LedgerPath is the SQLite file.
func (s *Stack) LedgerPath() string { return filepath.Join(s.dir, "ledger.db") }
