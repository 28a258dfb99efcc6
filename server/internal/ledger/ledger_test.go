package ledger

import (
	"fmt"
	"testing"
	"time"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (db contract) TestMigratingAndCreatingTwiceKeepsTheSale(t *testing.T) {
	address := db.newDatabase(t)
	first := openAt(t, address)
	testbed.Equal(t, "created", testbed.Got(first.CreateSale(t.Context(), sale.Sale{ID: saleID, Stock: 5}))(t), true)
	store(t, first, entry("a", "ann", 2))
	again := openAt(t, address)
	testbed.Equal(t, "created again",
		testbed.Got(again.CreateSale(t.Context(), sale.Sale{ID: saleID, Stock: 99}))(t), false)
	testbed.Equal(t, "stock", state(t, again).Stock, 3)
	testbed.Equal(t, "orders", fmt.Sprint(testbed.Got(again.LiveOrders(t.Context(), saleID))(t)),
		fmt.Sprint([]sale.Order{entry("a", "ann", 2).Order}))
}

func TestOpenRefusesOtherAddresses(t *testing.T) {
	for _, address := range []string{"", "ledger.db", "sqlite:"} {
		if _, err := Open(address, 1); err == nil {
			t.Errorf("%q was accepted", address)
		}
	}
}

func (db contract) TestAMissingSaleIsAnError(t *testing.T) {
	l := db.openSale(t, 1)
	_, err := l.SaleState(t.Context(), saleID+1)
	wantError(t, err, ErrNoSale)
	_, err = l.StoreOrPark(t.Context(), saleID+1, crowd(1))
	wantError(t, err, ErrNoSale)
}

func (db contract) TestASaleComesBackOnItsTerms(t *testing.T) {
	l, opens := openAt(t, db.newDatabase(t)), time.UnixMilli(1_800_000_000_123).UTC()
	terms := sale.Sale{
		ID: saleID, Item: 7, Price: 1 << 40, Stock: 5, Opens: opens, Closes: opens.Add(time.Hour),
		PayWithin: 30 * 24 * time.Hour,
	}
	create(t, l, terms)
	testbed.Equal(t, "the sale's state", state(t, l), SaleState{Sale: terms, Stock: 5, Epoch: 1, Installed: true})
}

func (db contract) TestAnEpochEndsOnceAndOnlyAfterItWasInstalled(t *testing.T) {
	l, terms := openAt(t, db.newDatabase(t)), sale.Sale{ID: saleID, Stock: 5}
	testbed.Got(l.CreateSale(t.Context(), terms))(t)
	testbed.Must(t, l.RaiseEpoch(t.Context(), saleID, 1))
	testbed.Equal(t, "before it is installed", state(t, l), SaleState{Sale: terms, Stock: 5, Epoch: 1})
	for range 2 {
		testbed.Must(t, l.MarkInstalled(t.Context(), saleID, 1))
		testbed.Must(t, l.RaiseEpoch(t.Context(), saleID, 1))
		testbed.Equal(t, "after it", state(t, l), SaleState{Sale: terms, Stock: 5, Epoch: 2})
	}
}

func (db contract) TestOnlyAChangeCountsAsASwitch(t *testing.T) {
	l := db.openSale(t, 1)
	for _, step := range []struct {
		stop     bool
		switches int64
	}{{false, 0}, {true, 1}, {true, 1}, {false, 2}, {false, 2}, {true, 3}} {
		testbed.Must(t, l.SetStopped(t.Context(), saleID, step.stop))
		testbed.Equal(t, "stopped", state(t, l).Stopped(), step.stop)
		testbed.Equal(t, "switches", state(t, l).Switches, step.switches)
	}
}

func (db contract) TestSalesThatAreLongOverAreNotCurrent(t *testing.T) {
	l, longAgo := openAt(t, db.newDatabase(t)), time.Now().Add(-2*servedFor)
	for _, terms := range []sale.Sale{
		{ID: 1, Closes: longAgo}, {ID: 2}, {ID: 3, Closes: longAgo}, {ID: 4, Closes: longAgo, PayWithin: 2 * servedFor},
		{ID: 5, Closes: time.Now()},
	} {
		create(t, l, terms)
	}
	var ids []int64
	for _, current := range testbed.Got(l.CurrentSales(t.Context()))(t) {
		ids = append(ids, current.Sale.ID)
	}
	testbed.Equal(t, "current", fmt.Sprint(ids), "[1 2 4 5]")
}

func (db contract) TestARecountLeavesWhatTheLiveOrdersDo(t *testing.T) {
	l := db.openSale(t, 10)
	store(t, l, entry("a", "ann", 1), entry("b", "bob", 2), entry("c", "cat", 4))
	testbed.Got(l.Pay(t.Context(), saleID, "a", "p"))(t)
	for range 2 {
		testbed.Must(t, l.EndUnchecked(t.Context(), saleID, []sale.Order{entry("c", "cat", 4).Order}))
	}
	testbed.Equal(t, "stock returned twice", state(t, l).Stock, 11)
	testbed.Must(t, l.RecountStock(t.Context(), saleID))
	testbed.Equal(t, "stock", state(t, l).Stock, 7)
}
