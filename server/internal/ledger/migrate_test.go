package ledger

import (
	"testing"

	"golang.org/x/sync/errgroup"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (db serverContract) TestWorkersCanStartTogether(t *testing.T) {
	address := db.newDatabase(t)
	var workers errgroup.Group
	for range 3 {
		l := testbed.Got(Open(address, 1))(t)
		workers.Go(func() error {
			defer l.Close()
			if err := l.Migrate(t.Context()); err != nil {
				return err
			}
			return l.Initialize(t.Context(), settings.Preload{Items: 10, OldOrders: 10},
				sale.Sale{ID: saleID, Item: 1, Stock: 5})
		})
	}
	testbed.Must(t, workers.Wait())
	testbed.Equal(t, "revisions", testbed.Got(openAt(t, address).Revisions(t.Context()))(t),
		Revisions{Items: 2, Bans: 1})
}

func (db serverContract) TestAMigrationThatWasCutShortIsFinished(t *testing.T) {
	l := openAt(t, db.newDatabase(t))
	if l.name != mysqlDialect.name {
		return // elsewhere a migration is one transaction
	}
	for _, undone := range [][]string{
		{"DELETE FROM goose_db_version WHERE version_id > 0"},
		{"DELETE FROM goose_db_version WHERE version_id > 0", "DROP TABLE bans, revisions"},
		{"DELETE FROM goose_db_version"},
	} {
		for _, statement := range undone {
			testbed.Got(l.writes.Exec(statement))(t)
		}
		testbed.Must(t, l.Migrate(t.Context()))
		testbed.Must(t, l.Unban(t.Context(), "ann"))
	}
}
