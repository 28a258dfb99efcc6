package ledger

import (
	"fmt"
	"testing"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (db contract) TestPuttingAnItemReplacesItAndRaisesTheRevision(t *testing.T) {
	l := openAt(t, db.newDatabase(t))
	_, err := l.Item(t.Context(), 7)
	wantError(t, err, ErrNoItem)
	for _, item := range []Item{{"Kettle", "It boils."}, {"水壶 🫖", ""}} {
		before := testbed.Got(l.Revisions(t.Context()))(t).Items
		testbed.Must(t, l.PutItem(t.Context(), 7, item))
		testbed.Equal(t, "item", testbed.Got(l.Item(t.Context(), 7))(t), item)
		testbed.Equal(t, "revision", testbed.Got(l.Revisions(t.Context()))(t).Items, before+1)
	}
	testbed.Equal(t, "ids", fmt.Sprint(testbed.Got(l.ItemIDs(t.Context()))(t)), "[7]")
}

func (db contract) TestAVisitIsStoredOnce(t *testing.T) {
	l, visits := openAt(t, db.newDatabase(t)), []sale.Visit{
		{ID: "a", Item: 1, At: 1}, {ID: "a", Item: 1, At: 1}, {ID: "b", Item: 1, At: 2},
	}
	testbed.Equal(t, "new", testbed.Got(l.StoreVisits(t.Context(), visits[:2]))(t), 1)
	testbed.Equal(t, "new among old", testbed.Got(l.StoreVisits(t.Context(), visits))(t), 1)
}
