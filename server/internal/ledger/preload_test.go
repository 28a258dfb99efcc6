package ledger

import (
	"fmt"
	"testing"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (db contract) TestOnlyANewLedgerIsPreloaded(t *testing.T) {
	l, first := openAt(t, db.newDatabase(t)), sale.Sale{ID: saleID, Item: 1, Price: 100, Stock: 5}
	testbed.Must(t, l.Initialize(t.Context(), settings.Preload{Items: 1001, OldOrders: 1001}, first))
	testbed.Must(t, l.Initialize(t.Context(), settings.Preload{Items: 2000, OldOrders: 2000}, first))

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
	testbed.Must(t, l.Initialize(t.Context(), settings.Preload{}, sale.Sale{ID: saleID, Item: 1, Stock: 5}))
	testbed.Equal(t, "items", len(testbed.Got(l.ItemIDs(t.Context()))(t)), 1)
}

func (db contract) TestAPreloadSpansStatementsAndCanDropItsIndex(t *testing.T) {
	l := openAt(t, db.newDatabase(t))
	testbed.Must(t, l.Initialize(t.Context(), settings.Preload{OldOrders: rowsPerStatement + 1, WithoutIndex: true},
		sale.Sale{ID: saleID, Item: 1}))
	testbed.Equal(t, "old orders", len(testbed.Got(l.LiveOrders(t.Context(), oldSale))(t)), rowsPerStatement+1)
	testbed.Equal(t, "past orders", len(testbed.Got(l.PastOrders(t.Context(), "2"))(t)), 1)
}

func (db contract) TestEverySaleGetsItsItemAndLaterSalesPreloadNothing(t *testing.T) {
	l, preload := openAt(t, db.newDatabase(t)), settings.Preload{Items: 2, OldOrders: 1}
	offer := func(id, stock int64) sale.Sale { return sale.Sale{ID: id, Item: id, Stock: stock} }
	testbed.Must(t, l.Initialize(t.Context(), preload, offer(2, 5), offer(40, 6)))
	testbed.Must(t, l.PutItem(t.Context(), 7, Item{Title: "Kettle"}))
	testbed.Must(t, l.Initialize(t.Context(), preload, offer(7, 8), offer(40, 99), offer(41, 9)))

	testbed.Equal(t, "items", fmt.Sprint(testbed.Got(l.ItemIDs(t.Context()))(t)), "[1 2 7 40 41]")
	testbed.Equal(t, "an item that was there", testbed.Got(l.Item(t.Context(), 7))(t).Title, "Kettle")
	stocks := map[int64]int64{}
	for _, state := range testbed.Got(l.CurrentSales(t.Context()))(t) {
		stocks[state.Sale.ID] = state.Stock
	}
	testbed.Equal(t, "stocks", fmt.Sprint(stocks), "map[2:5 7:8 40:6 41:9]")
}
