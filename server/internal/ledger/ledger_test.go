package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

const saleID = 1

func openSale(t *testing.T, address string, stock int64) *Ledger {
	t.Helper()
	l, err := Open(address)
	testbed.Must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	testbed.Must(t, l.Migrate(t.Context()))
	testbed.Must(t, l.CreateSale(t.Context(), sale.Sale{ID: saleID, Stock: stock}))
	return l
}

func entry(id, buyer string, quantity int64) Entry {
	return Entry{sale.Order{ID: id, Buyer: buyer, Quantity: quantity}, 1}
}

func store(t *testing.T, l *Ledger, entries ...Entry) []Misfit {
	t.Helper()
	misfits, err := l.StoreOrPark(t.Context(), saleID, entries)
	testbed.Must(t, err)
	return misfits
}

func standing(t *testing.T, l *Ledger) Standing {
	t.Helper()
	found, err := l.Standing(t.Context(), saleID)
	testbed.Must(t, err)
	return found
}

func parked(t *testing.T, l *Ledger) []Parked {
	t.Helper()
	found, err := l.ListParked(t.Context(), saleID)
	testbed.Must(t, err)
	return found
}

func TestMigratingAndCreatingTwiceKeepsTheSale(t *testing.T) {
	address := testbed.LedgerURL(t)
	store(t, openSale(t, address, 5), entry("a", "ann", 2))
	again := openSale(t, address, 99)
	testbed.Equal(t, "stock", standing(t, again).Stock, 3)
	orders, err := again.LiveOrders(t.Context(), saleID)
	testbed.Must(t, err)
	testbed.Equal(t, "orders", fmt.Sprint(orders), "[{a ann 2}]")
}

func TestOpenTakesThePathLiterally(t *testing.T) {
	path := filepath.Join(t.TempDir(), "50% off #1.db")
	openSale(t, "sqlite:"+path, 1)
	_, err := os.Stat(path)
	testbed.Must(t, err)
}

func TestOpenRefusesOtherAddresses(t *testing.T) {
	for _, address := range []string{"", "ledger.db", "sqlite:"} {
		if _, err := Open(address); err == nil {
			t.Errorf("%q was accepted", address)
		}
	}
}

func TestAMissingSaleIsAnError(t *testing.T) {
	if found, err := openSale(t, testbed.LedgerURL(t), 1).Standing(t.Context(), saleID+1); err == nil {
		t.Errorf("got %+v", found)
	}
}

func TestAnEpochEndsOnceAndOnlyAfterItWasInstalled(t *testing.T) {
	l := openSale(t, testbed.LedgerURL(t), 5)
	testbed.Must(t, l.RaiseEpoch(t.Context(), saleID, 1))
	testbed.Equal(t, "before it is installed", standing(t, l), Standing{Stock: 5, Epoch: 1})
	for range 2 {
		testbed.Must(t, l.MarkInstalled(t.Context(), saleID, 1))
		testbed.Must(t, l.RaiseEpoch(t.Context(), saleID, 1))
		testbed.Equal(t, "after it", standing(t, l), Standing{Stock: 5, Epoch: 2})
	}
}
