package ledger

import (
	"fmt"
	"testing"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (db contract) TestALargeBatchGetsTheSameChecks(t *testing.T) {
	const stock = 1000
	l := openAt(t, db.newDatabase(t))
	for i, c := range []struct {
		name   string
		last   Entry // of a batch whose other entries are new
		asNew  bool  // it needs no look-up
		units  int64 // that last takes
		reason string
	}{
		{"a new order", entry("new", "bob", 2), true, 2, ""},
		{"an order that is twice in the batch", entry("o0", "0", 1), true, 0, ""},
		{"a parked order", entry("parked", "bob", 1), true, 0, ""},
		{"a buyer whose order was cancelled", entry("again", "cat", 1), true, 1, ""},
		{"a stored order", entry("a", "ann", 1), false, 0, ""},
		{"a stored id", entry("a", "bob", 1), false, 0, ""},
		{"a cancelled order", entry("c", "cat", 1), false, 0, ""},
		{"a stored order that exceeds the stock", entry("a", "ann", stock), false, 0, ""},
		{"a stored buyer", entry("r1", "ann", 1), false, 0, "the buyer already has an order"},
		{"a buyer who is twice in the batch", entry("r2", "0", 1), false, 0, "the buyer already has an order"},
		{"too many units", entry("r3", "bob", stock), false, 0, "the ledger has too little stock"},
		{"another epoch", Entry{entry("r4", "bob", 1).Order, 2}, false, 0, "won before a rebuild"},
	} {
		ctx, id, batch := t.Context(), int64(i+1), append(crowd(largeBatch), c.last)
		create(t, l, sale.Sale{ID: id, Stock: stock})
		testbed.Got(l.StoreOrPark(ctx, id, []Entry{entry("a", "ann", 1), entry("c", "cat", 1)}))(t)
		testbed.Got(l.End(ctx, id, []sale.Order{{ID: "c"}}, sale.Cancelled))(t)
		testbed.Must(t, l.Park(ctx, id, []Reject{{Entry: entry("parked", "bob", 1)}}))

		stored, done, err := l.storeAsNew(ctx, id, batch)
		testbed.Must(t, err)
		testbed.Equal(t, c.name+": stored as new", done, c.asNew)
		if !done {
			stored = testbed.Got(l.StoreOrPark(ctx, id, batch))(t)
		}
		want := Stored{New: largeBatch + int(min(c.units, 1))}
		if c.reason != "" {
			want.Rejects = []Reject{{c.last, c.reason}}
		}
		testbed.Equal(t, c.name, fmt.Sprint(stored), fmt.Sprint(want))
		testbed.Equal(t, c.name+": redelivered", fmt.Sprint(testbed.Got(l.StoreOrPark(ctx, id, batch))(t)), "{0 []}")
		testbed.Equal(t, c.name+": live", len(testbed.Got(l.LiveOrders(ctx, id))(t)), 1+want.New)
		testbed.Equal(t, c.name+": stock", testbed.Got(l.SaleState(ctx, id))(t).Stock, stock-1-largeBatch-c.units)
	}
}

func (db contract) TestALargeBatchSkipsAnOrderAmongManyParkedOnes(t *testing.T) {
	l, batch := db.openSale(t, 1000), crowd(largeBatch)
	var rejects []Reject
	for i := range largeBatch {
		rejects = append(rejects, Reject{Entry: entry(fmt.Sprint("earlier", i), "ann", 1)})
	}
	testbed.Must(t, l.Park(t.Context(), saleID, append(rejects, Reject{Entry: batch[0]})))
	testbed.Equal(t, "new", testbed.Got(l.StoreOrPark(t.Context(), saleID, batch))(t).New, largeBatch-1)
}
