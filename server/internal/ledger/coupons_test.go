package ledger

import (
	"testing"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func withCoupon(id, buyer string) Entry {
	return Entry{sale.Order{ID: id, Buyer: buyer, Quantity: 2, Coupon: "SAVE"}, 1}
}

func (db contract) TestACouponIsHeldByOneLiveOrder(t *testing.T) {
	l := db.openSale(t, 10)
	free := func(code, buyer string) bool { return testbed.Got(l.CouponIsFree(t.Context(), code, buyer))(t) }
	testbed.Equal(t, "issued", testbed.Got(l.IssueCoupon(t.Context(), Coupon{"SAVE", "ann", 30}))(t), true)
	testbed.Equal(t, "issued again", testbed.Got(l.IssueCoupon(t.Context(), Coupon{"SAVE", "bob", 99}))(t), false)
	testbed.Equal(t, "free", free("SAVE", "ann"), true)
	testbed.Equal(t, "free under another name", free("SAVE", "bob") || free("SAVE", "Ann") ||
		free("save", "ann"), false)

	store(t, l, withCoupon("b", "bob"), withCoupon("a", "ann"))
	testbed.Equal(t, "another buyer's amount", record(t, l, "b").Amount(), 200)
	testbed.Equal(t, "amount", record(t, l, "a").Amount(), 170)
	testbed.Equal(t, "free while held", free("SAVE", "ann"), false)

	end(t, l, sale.Expired, "a")
	store(t, l, withCoupon("a", "ann")) // redelivered
	testbed.Equal(t, "free after the expiry", free("SAVE", "ann"), true)

	store(t, l, withCoupon("a2", "ann"))
	end(t, l, sale.Expired, "a") // a second, slower sweep
	testbed.Equal(t, "coupon of the new order", testbed.Got(l.Pay(t.Context(), saleID, "a2", "p"))(t).Coupon, "SAVE")
	end(t, l, sale.Expired, "a2")
	testbed.Equal(t, "free once paid with", free("SAVE", "ann"), false)
}

func (db contract) TestACouponUsedInTwoSalesCountsOnce(t *testing.T) {
	l := db.openSale(t, 10)
	create(t, l, sale.Sale{ID: 2, Stock: 10, Price: 100})
	testbed.Got(l.IssueCoupon(t.Context(), Coupon{"SAVE", "ann", 999}))(t)
	store(t, l, withCoupon("a", "ann"))
	testbed.Got(l.StoreOrPark(t.Context(), 2, []Entry{withCoupon("a2", "ann")}))(t)
	testbed.Equal(t, "the first, which cannot go below nothing", record(t, l, "a").Amount(), 0)
	testbed.Equal(t, "the second", testbed.Got(l.Order(t.Context(), 2, "a2"))(t).Amount(), 200)
}

func (db contract) TestAParkedOrderKeepsItsCoupon(t *testing.T) {
	l := db.openSale(t, 2)
	testbed.Got(l.IssueCoupon(t.Context(), Coupon{"SAVE", "ann", 30}))(t)
	store(t, l, entry("b", "bob", 1), withCoupon("a", "ann"))
	wantError(t, l.StoreParked(t.Context(), parked(t, l)[0]), ErrCannotStore)
	end(t, l, sale.Cancelled, "b")
	testbed.Must(t, l.StoreParked(t.Context(), parked(t, l)[0]))
	testbed.Equal(t, "amount", record(t, l, "a").Amount(), 170)
}
