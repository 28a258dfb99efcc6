package chaos

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"time"

	_ "modernc.org/sqlite" // registers the driver

	"seckillctl/chaos/stack"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

var dbKill = Kind{
	Name:   "db-kill",
	About:  "the database is killed (SQLite has no process, so its write lock is held instead)",
	length: 2 * time.Second,
	on:     databases,
	needs:  aProcess,
	kills:  true,
	inject: func(ctx context.Context, p *stack.Part, f scenarios.Fault) (Injection, error) {
		if p.Is != part.SQLite {
			return killPart(ctx, p, f)
		}
		s := p.Stack()
		heal, err := s.LedgerOutage.Begin(func(already bool) (stack.Heal, error) {
			if already {
				return nil, nil
			}
			return lockSQLite(ctx, s.LedgerPath())
		})
		return Injection{Node: "ledger", Heal: heal}, err
	},
}

func lockSQLite(ctx context.Context, path string) (unlock stack.Heal, _ error) {
	file := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate"}
	db, err := sql.Open("sqlite", file.String())
	if err != nil {
		return nil, err
	}
	var lock *sql.Tx
	err = stack.Await(ctx, "the ledger's write lock", func(attempt context.Context) (err error) {
		lock, err = db.BeginTx(context.WithoutCancel(attempt), nil)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return func(context.Context) error { return errors.Join(lock.Rollback(), db.Close()) }, nil
}
