package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// Migrate brings the schema up to date. Workers that start together take turns.
func (l *Ledger) Migrate(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := l.withTimeout(cancel, func() error { return l.migrate(ctx) }); err != nil {
		return fmt.Errorf("cannot migrate the ledger: %w", err)
	}
	return nil
}

func (l *Ledger) migrate(ctx context.Context) error {
	if l.server != nil {
		// goose's own lock does not cover the creation of its version table. This lock is released when its connection
		// closes.
		holder := sql.OpenDB(l.server)
		defer holder.Close()
		if err := (session{Ledger: l, pool: holder}).lockMigrations(ctx); err != nil {
			return err
		}
	}
	migrations, err := fs.Sub(files, l.name+"/migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(l.migrations, l.writes, migrations)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}

func (s session) lockMigrations(ctx context.Context) error {
	locked, err := queryOne(ctx, s, "lock_migrations", oneColumn[bool], nil)
	if err != nil {
		return err
	}
	if !locked {
		return errors.New("another worker is still migrating it")
	}
	if s.name != mysqlDialect.name {
		return nil
	}
	if err := s.do(ctx, "repair_versions"); !isMissingTable(err) {
		return err
	}
	return nil
}
