package ledger

import (
	"testing"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (db contract) TestOnlyANewLedgerIsPreloaded(t *testing.T) {
	l, first := openAt(t, db.newDatabase(t)), sale.Sale{ID: saleID, Item: 1, Price: 100, Stock: 5}
	testbed.Must(t, l.Initialize(t.Context(), first, settings.Preload{Items: 1001, OldOrders: 1001}))
	testbed.Must(t, l.Initialize(t.Context(), first, settings.Preload{Items: 2000, OldOrders: 2000}))

	ids := testbed.Got(l.ItemIDs(t.Context()))(t)
	testbed.Equal(t, "items, the first and the last",
		[3]int64{int64(len(ids)), ids[0], ids[len(ids)-1]}, [3]int64{1001, 1, 1001})
	testbed.Equal(t, "title", testbed.Got(l.Item(t.Context(), 1001))(t).Title, "Item 1001")
	for buyer, want := range map[string]int{"0": 0, "1": 1, "1001": 1, "1002": 0} {
		testbed.Equal(t, "past orders of "+buyer, len(testbed.Got(l.PastOrders(t.Context(), buyer))(t)), want)
	}
	testbed.Equal(t, "current sales", len(testbed.Got(l.CurrentSales(t.Context()))(t)), 1)
	testbed.Equal(t, "rejects of an old customer", len(store(t, l, entry("a", "1", 5))), 0)
}

func (db contract) TestAnEmptyPreloadStillHasTheFirstItem(t *testing.T) {
	l := openAt(t, db.newDatabase(t))
	testbed.Must(t, l.Initialize(t.Context(), sale.Sale{ID: saleID, Item: 1, Stock: 5}, settings.Preload{}))
	testbed.Equal(t, "items", len(testbed.Got(l.ItemIDs(t.Context()))(t)), 1)
}

func (db contract) TestAPreloadSpansStatementsAndCanDropItsIndex(t *testing.T) {
	l := openAt(t, db.newDatabase(t))
	testbed.Must(t, l.Initialize(t.Context(), sale.Sale{ID: saleID, Item: 1},
		settings.Preload{OldOrders: rowsPerStatement + 1, WithoutIndex: true}))
	testbed.Equal(t, "old orders", len(testbed.Got(l.LiveOrders(t.Context(), oldSale))(t)), rowsPerStatement+1)
	testbed.Equal(t, "past orders", len(testbed.Got(l.PastOrders(t.Context(), "2"))(t)), 1)
}
