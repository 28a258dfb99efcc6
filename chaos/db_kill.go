package chaos

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"time"

	_ "modernc.org/sqlite" // registers the driver

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var dbKill = Kind{
	Name:   "db-kill",
	About:  "the database gets SIGKILL (SQLite has no process to kill, so its write lock is held)",
	length: 2 * time.Second,
	strike: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) {
		if s.DB != nil {
			return kill(s.DB)
		}
		file := url.URL{Scheme: "file", Path: s.LedgerPath(), RawQuery: "_txlock=immediate"}
		db, err := sql.Open("sqlite", file.String())
		if err != nil {
			return Blow{}, err
		}
		var lock *sql.Tx
		err = stack.Await(ctx, "the ledger's write lock", func(attempt context.Context) (err error) {
			lock, err = db.BeginTx(context.WithoutCancel(attempt), nil)
			return err
		})
		if err != nil {
			return Blow{}, errors.Join(err, db.Close())
		}
		return Blow{Node: "ledger", Heal: func(context.Context) error { return errors.Join(lock.Rollback(), db.Close()) }}, nil
	},
}
