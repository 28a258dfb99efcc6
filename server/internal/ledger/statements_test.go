package ledger

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"seckillctl/server/internal/testbed"
)

func (db contract) TestEachStatementDoesItsOneStep(t *testing.T) {
	ctx, l := t.Context(), db.openSale(t, 5)
	s := l.AutoCommit(saleID)
	testbed.Equal(t, "too many", testbed.Got(s.TakeIfEnough(ctx, 6))(t), false)
	testbed.Equal(t, "enough", testbed.Got(s.TakeIfEnough(ctx, 2))(t), true)
	testbed.Equal(t, "at the version", testbed.Got(s.TakeAtVersion(ctx, 1, 0))(t), true)
	testbed.Equal(t, "at an old version", testbed.Got(s.TakeAtVersion(ctx, 1, 0))(t), false)
	testbed.Must(t, s.Take(ctx, 3))
	testbed.Equal(t, "stock", testbed.Got(s.Stock(ctx))(t), Stock{Left: -1, Version: 1})

	testbed.Must(t, s.AddOrders(ctx, entry("a", "ann", 1).Order))
	refused := errors.New("refused")
	wantError(t, l.Transact(ctx, saleID, func(tx Statements) error {
		return errors.Join(tx.Take(ctx, 1), tx.AddOrders(ctx, entry("b", "bob", 1).Order), refused)
	}), refused)
	for _, buyer := range []string{"ann", "Ann", "ann ", "bob"} {
		testbed.Equal(t, "has an order: "+buyer, testbed.Got(s.HasOrder(ctx, buyer))(t), buyer == "ann")
	}
	testbed.Equal(t, "stock after a rollback", state(t, l).Stock, -1)
}

func (db contract) TestALockedRowSellsEachUnitOnce(t *testing.T) {
	ctx, l := t.Context(), db.openSale(t, 10)
	var buyers errgroup.Group
	var sold atomic.Int64
	for range 30 {
		buyers.Go(func() error {
			return l.Transact(ctx, saleID, func(tx Statements) error {
				if stock, err := tx.StockForUpdate(ctx); err != nil || stock.Left < 1 {
					return err
				}
				sold.Add(1)
				return tx.Take(ctx, 1)
			})
		})
	}
	testbed.Must(t, buyers.Wait())
	testbed.Equal(t, "sold and left", [2]int64{sold.Load(), state(t, l).Stock}, [2]int64{10, 0})
}

// The flawed designs depend on this to show their flaws.
func (db serverContract) TestEveryConnectionCanBeInATransaction(t *testing.T) {
	const connections = 4 // as in openAt
	ctx, l := t.Context(), db.openSale(t, 1)
	var buyers errgroup.Group
	var looked sync.WaitGroup
	looked.Add(connections)
	for range connections {
		buyers.Go(func() error {
			return l.Transact(ctx, saleID, func(tx Statements) error {
				stock, err := tx.Stock(ctx)
				looked.Done()
				if looked.Wait(); err != nil || stock.Left < 1 {
					return err
				}
				_, err = l.SaleState(ctx, saleID) // a read is not left waiting for them
				return errors.Join(err, tx.Take(ctx, 1))
			})
		})
	}
	testbed.Must(t, buyers.Wait())
	testbed.Equal(t, "stock", state(t, l).Stock, 1-connections)
}

func (db serverContract) TestATransactionSeesWhatOthersCommit(t *testing.T) {
	ctx, l := t.Context(), db.openSale(t, 5)
	testbed.Must(t, l.Transact(ctx, saleID, func(tx Statements) error {
		testbed.Equal(t, "before", testbed.Got(tx.Stock(ctx))(t).Left, 5)
		testbed.Must(t, l.AutoCommit(saleID).Take(ctx, 1))
		testbed.Equal(t, "after", testbed.Got(tx.Stock(ctx))(t).Left, 4)
		return nil
	}))
}
