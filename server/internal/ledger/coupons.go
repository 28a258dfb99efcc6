package ledger

import (
	"context"

	"seckillctl/server/internal/sale"
)

// Coupon takes Discount off one order of its buyer.
type Coupon struct {
	Code     string `json:"code"`
	Buyer    string `json:"buyer"`
	Discount int64  `json:"discount"`
}

// IssueCoupon adds the coupon, unless its code is taken, and reports whether it did.
func (l *Ledger) IssueCoupon(ctx context.Context, c Coupon) (bool, error) {
	issued, err := l.writing().exec(ctx, "issue_coupon", c.Code, c.Buyer, c.Discount)
	return issued > 0, err
}

// CouponIsFree reports whether the coupon is the buyer's, and no order holds it.
func (l *Ledger) CouponIsFree(ctx context.Context, code, buyer string) (bool, error) {
	return queryOne(ctx, l.reading(), "coupon_is_free", oneColumn[bool], nil, code, buyer)
}

// lockCoupons assigns each order its coupon. If another order already holds the coupon, the order is kept at the full
// price, because the buyer was already told that they won.
func (s session) lockCoupons(ctx context.Context, orders []sale.Order) error {
	for _, order := range orders {
		if order.Coupon == "" {
			continue
		}
		if err := s.do(ctx, "lock_coupon", order.ID, order.Coupon, order.Buyer); err != nil {
			return err
		}
	}
	return nil
}
