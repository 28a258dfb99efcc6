package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

const (
	saleID = 1
	moment = time.Millisecond // the shortest time to pay
)

// openAt has connections of its own, as another process would.
func openAt(t *testing.T, address string) *Ledger {
	t.Helper()
	l := testbed.Got(Open(address, 4))(t)
	t.Cleanup(func() { _ = l.Close() })
	testbed.Must(t, l.Migrate(t.Context()))
	return l
}

// create adds a sale that is selling.
func create(t *testing.T, l *Ledger, terms sale.Sale) {
	t.Helper()
	testbed.Got(l.CreateSale(t.Context(), terms))(t)
	testbed.Must(t, l.MarkInstalled(t.Context(), terms.ID, 1))
}

func (db contract) openSale(t *testing.T, stock int64) *Ledger {
	t.Helper()
	l := openAt(t, db.newDatabase(t))
	create(t, l, sale.Sale{ID: saleID, Stock: stock, Price: 100})
	return l
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

func entry(id, buyer string, quantity int64) Entry {
	return Entry{sale.Order{ID: id, Buyer: buyer, Quantity: quantity}, 1}
}

func crowd(size int) (entries []Entry) {
	for i := range size {
		entries = append(entries, entry(fmt.Sprint("o", i), fmt.Sprint(i), 1))
	}
	return entries
}

func store(t *testing.T, l *Ledger, entries ...Entry) []Reject {
	t.Helper()
	return testbed.Got(l.StoreOrPark(t.Context(), saleID, entries))(t).Rejects
}

// end returns the ids of the orders that it ended.
func end(t *testing.T, l *Ledger, as sale.State, ids ...string) string {
	t.Helper()
	var orders []sale.Order
	for _, id := range ids {
		orders = append(orders, sale.Order{ID: id})
	}
	return named(testbed.Got(l.End(t.Context(), saleID, orders, as))(t))
}

// named sorts the ids, since databases differ in the order of rows.
func named(orders []sale.Order) string {
	ids, _ := idsOf(orders)
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

func state(t *testing.T, l *Ledger) SaleState {
	t.Helper()
	return testbed.Got(l.SaleState(t.Context(), saleID))(t)
}

func record(t *testing.T, l *Ledger, id string) Record {
	t.Helper()
	return testbed.Got(l.Order(t.Context(), saleID, id))(t)
}

func parked(t *testing.T, l *Ledger) []Parked {
	t.Helper()
	return testbed.Got(l.ListParked(t.Context()))(t)
}
