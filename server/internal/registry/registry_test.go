package registry

import (
	"errors"
	"testing"
	"time"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func TestTheRegistryFollowsTheLedgerAndSurvivesItsOutage(t *testing.T) {
	ctx, db := t.Context(), testbed.Got(ledger.Open(testbed.LedgerURL(t), 2))(t)
	defer db.Close()
	testbed.Must(t, db.Migrate(ctx))
	opened := 0
	r := New(db, func(s ledger.SaleState) bool { return s.Installed }, func(l *Listing) *Listing {
		opened++
		return l
	})
	testbed.Got(db.CreateSale(ctx, sale.Sale{ID: 1}))(t)
	testbed.Got(db.CreateSale(ctx, sale.Sale{ID: 2, Opens: time.Now().Add(time.Hour)}))(t)
	_, err := r.Find(ctx, 1)
	testbed.Equal(t, "a sale that is not wanted yet", err, ledger.ErrNoSale)

	testbed.Must(t, db.MarkInstalled(ctx, 1, 1))
	first, before := testbed.Got(r.Find(ctx, 1))(t), r.All()
	testbed.Equal(t, "selling", first.Selling(), true)
	testbed.Must(t, db.MarkInstalled(ctx, 2, 1))
	testbed.Must(t, db.SetStopped(ctx, 1, true))
	testbed.Equal(t, "selling before the opening", testbed.Got(r.Find(ctx, 2))(t).Selling(), false)
	testbed.Equal(t, "selling when stopped", first.Selling(), false)
	testbed.Equal(t, "opened", opened, 2)
	testbed.Equal(t, "a map handed out earlier", len(before), 1)

	testbed.Must(t, db.Close())
	if _, err := r.Find(ctx, 3); err == nil || errors.Is(err, ledger.ErrNoSale) {
		t.Errorf("with the ledger away, an unknown sale gave %v", err)
	}
	testbed.Equal(t, "a known sale", testbed.Got(r.Find(ctx, 1))(t), first)
}
