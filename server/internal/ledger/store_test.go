package ledger

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (db contract) TestRedeliveryChangesNothing(t *testing.T) {
	l := db.openSale(t, 5)
	entries := []Entry{
		entry("a", "ann", 2), entry("a", "ann", 2), entry("a2", "ann", 1), entry("007", "7", 1), entry("7", "007", 1),
		entry("7 ", "7 ", 1),
	}
	testbed.Equal(t, "rejects", len(store(t, l, entries...)), 1)
	testbed.Equal(t, "rejects on redelivery", len(store(t, l, entries...)), 0)

	testbed.Must(t, l.RaiseEpoch(t.Context(), saleID, 1))
	testbed.Equal(t, "rejects on redelivery after a rebuild", len(store(t, l, entries...)), 0)
	testbed.Equal(t, "stock", state(t, l).Stock, 0)
	testbed.Equal(t, "parked", len(parked(t, l)), 1)
}

func (db contract) TestRejectsAreParkedAndTheRestStored(t *testing.T) {
	l := db.openSale(t, 5)
	store(t, l, entry("a", "ann", 1))
	cases := []Reject{
		{entry("b", "bob", 2), ""},
		{entry("", "cat", 1), "not a whole order"},
		{entry("c1", "", 1), "not a whole order"},
		{entry("c2", "cat", 0), "not a whole order"},
		{Entry{sale.Order{ID: "c3", Buyer: "cat", Quantity: 1}, 2}, "won before a rebuild"},
		{entry("a2", "ann", 1), "the buyer already has an order"},
		{entry("b2", "bob", 1), "the buyer already has an order"},
		{entry("c4", "cat", 3), "the ledger has too little stock"},
		{entry("c5", "cat", math.MaxInt64), "the ledger has too little stock"},
		{entry("c6", "cat", 2), ""},
	}
	var entries []Entry
	var want, got []Reject
	for _, c := range cases {
		if entries = append(entries, c.Entry); c.Reason != "" {
			want = append(want, c)
		}
	}
	store(t, l, entries...)
	for _, p := range parked(t, l) {
		got = append(got, Reject{Entry{p.Order, p.Epoch}, p.Reason})
	}
	testbed.Equal(t, "parked", fmt.Sprint(got), fmt.Sprint(want))
	testbed.Equal(t, "stock", state(t, l).Stock, 0)
	status, err := l.Status(t.Context(), saleID, "cat")
	testbed.Must(t, err)
	testbed.Equal(t, "status", status, sale.Status{OrderID: "c6", Stored: true})
}

func (db contract) TestAReleasedOrderIsNotStoredWhenItComesAgain(t *testing.T) {
	l := db.openSale(t, 5)
	testbed.Must(t, l.Park(t.Context(), saleID, []Reject{{Entry: entry("a", "ann", 1)}}))
	testbed.Got(l.MoveParked(t.Context(), parked(t, l)[0].ID, Waiting, Released))(t)
	store(t, l, entry("a", "ann", 1))
	testbed.Equal(t, "stock", state(t, l).Stock, 5)
	testbed.Equal(t, "parked", len(parked(t, l)), 0)
}

func (db contract) TestStoreOrDropParksNothing(t *testing.T) {
	l := db.openSale(t, 1)
	stored, err := l.StoreOrDrop(t.Context(), saleID, []Entry{entry("a", "ann", 1), entry("b", "bob", 1)})
	testbed.Must(t, err)
	testbed.Equal(t, "dropped", len(stored.Rejects), 1)
	testbed.Equal(t, "new", stored.New, 1)
	testbed.Equal(t, "parked", len(parked(t, l)), 0)
}

// The flawed designs depend on this to show their flaws.
func (db contract) TestStoreUnkeyedChecksNothing(t *testing.T) {
	l := db.openSale(t, 1)
	order := entry("a", "ann", 1).Order
	testbed.Must(t, l.StoreUnkeyed(t.Context(), saleID, []sale.Order{order, order}))
	testbed.Equal(t, "stock", state(t, l).Stock, -1)
}

func (db contract) TestUnpackRejectsBadLines(t *testing.T) {
	messages := [][]byte{
		[]byte(`{"sale":1,"epoch":1,"orders":[{"id":"a","buyer":"ann","quantity":2}]}
{"sale":1,"epo
{"sale":1,"epoch":3,"orders":[{"id":"b","buyer":"bob","quantity":1}]}`),
		[]byte(`{"sale":2,"epoch":1,"orders":[{"id":"c","buyer":"cat","quantity":1}]}`),
		[]byte(`{"sale":1,"orders":[{"id":"d","buyer":"dan","quantity":1}]}`),
		[]byte(`{"epoch":1,"orders":[{"id":"e","buyer":"eve","quantity":1}]}`),
	}
	l := db.openSale(t, 5)
	for range 2 {
		bySale, unreadable := Unpack(messages)
		later := Entry{entry("b", "bob", 1).Order, 3}
		testbed.Equal(t, "entries", fmt.Sprint(bySale),
			fmt.Sprint(map[int64][]Entry{1: {entry("a", "ann", 2), later}, 2: {entry("c", "cat", 1)}}))
		testbed.Must(t, l.Park(t.Context(), NoSale, unreadable))
		testbed.Equal(t, "parked", len(parked(t, l)), 3)
	}
}

func (db contract) TestOnlyNewOrdersAreCounted(t *testing.T) {
	l := db.openSale(t, 5)
	testbed.Equal(t, "new", testbed.Got(l.StoreOrPark(t.Context(), saleID, crowd(2)))(t).New, 2)
	testbed.Equal(t, "new among old", testbed.Got(l.StoreOrPark(t.Context(), saleID, crowd(3)))(t).New, 1)
}

func (db contract) TestSalesKeepTheirOrdersApart(t *testing.T) {
	l := db.openSale(t, 5)
	create(t, l, sale.Sale{ID: 2, Stock: 5})
	store(t, l, entry("a", "ann", 1))
	testbed.Equal(t, "new in the other sale",
		testbed.Got(l.StoreOrPark(t.Context(), 2, []Entry{entry("a2", "ann", 3)}))(t).New, 1)
	testbed.Equal(t, "ended through the wrong sale", end(t, l, sale.Cancelled, "a2"), "")
	_, err := l.Pay(t.Context(), saleID, "a2", "p")
	wantError(t, err, ErrNoOrder)
	testbed.Equal(t, "state", testbed.Got(l.Order(t.Context(), 2, "a2"))(t).State, sale.Unpaid)
	testbed.Equal(t, "stock of the first", state(t, l).Stock, 4)
	testbed.Equal(t, "stock of the second", testbed.Got(l.SaleState(t.Context(), 2))(t).Stock, 2)
}

func (db contract) TestIDsCompareExactly(t *testing.T) {
	ids := []string{"a", "A", "a ", "á", "1", "01", "🫖", "🍵", `'"\?<`, "null", strings.Repeat("x", maxKey)}
	l := db.openSale(t, 100)
	for _, id := range ids {
		testbed.Equal(t, "coupon issued for "+id, testbed.Got(l.IssueCoupon(t.Context(), Coupon{id, id, 1}))(t), true)
		testbed.Equal(t, "status before the order of "+id,
			testbed.Got(l.Status(t.Context(), saleID, id))(t), sale.Status{})
		order := sale.Order{ID: id, Buyer: id, Quantity: 1, Coupon: id}
		testbed.Equal(t, "new of "+id, testbed.Got(l.StoreOrPark(t.Context(), saleID, []Entry{{order, 1}}))(t).New, 1)
		testbed.Equal(t, "order", record(t, l, id).Order, order)
	}
	for _, id := range ids {
		testbed.Equal(t, "ended", end(t, l, sale.Cancelled, id), id)
	}
}

func (db contract) TestUniqueKeysRefuseWhatTheWriterMisses(t *testing.T) {
	l := db.openSale(t, 5)
	store(t, l, entry("a", "ann", 1))
	for _, e := range []Entry{entry("a", "bob", 1), entry("a2", "ann", 1), entry("b", "bob", 0)} {
		if l.writing().insert(t.Context(), sale.Sale{ID: saleID}, []sale.Order{e.Order}) == nil {
			t.Errorf("%+v was inserted", e.Order)
		}
	}
}

func (db contract) TestTextThatNoKeyCanHoldBlocksNothing(t *testing.T) {
	l, long := db.openSale(t, 5), strings.Repeat("x", maxKey+1)
	bySale, unreadable := Unpack([][]byte{[]byte(`{"sale":1,"epoch":1,"orders":[{"id":"7\u0000","buyer":"ann","quantity":1},` +
		`{"id":"b","buyer":"` + long +
		`","quantity":1},{"id":"c","buyer":"cat","quantity":1,"coupon":"\u0000"},{"id":"d","buyer":"dan","quantity":1}]}`),
		[]byte(strings.Repeat("\xff", 5<<20))})
	store(t, l, bySale[saleID]...)
	testbed.Must(t, l.Park(t.Context(), NoSale, unreadable))
	testbed.Equal(t, "live", named(testbed.Got(l.LiveOrders(t.Context(), saleID))(t)), "d")
	testbed.Equal(t, "parked", len(parked(t, l)), 4)
	testbed.Equal(t, "visits",
		testbed.Got(l.StoreVisits(t.Context(), []sale.Visit{{ID: long}, {ID: "\x00"}, {ID: "a"}}))(t), 1)
}

func (db contract) TestAnEmptyListMatchesNothing(t *testing.T) {
	l := db.openSale(t, 5)
	store(t, l, entry("a", "ann", 1))
	store(t, l)
	testbed.Equal(t, "ended", end(t, l, sale.Expired), "")
	testbed.Must(t, l.MarkRestocked(t.Context(), saleID, nil))
}
