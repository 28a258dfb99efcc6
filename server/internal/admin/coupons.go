package admin

import (
	"net/http"
	"regexp"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/token"
)

var couponCode = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func (a API) issueCoupon(r *http.Request) (done, error) {
	var coupon ledger.Coupon
	if err := readJSON(r, &coupon); err != nil {
		return done{}, err
	}
	if !couponCode.MatchString(coupon.Code) || !token.IsBuyer(coupon.Buyer) || coupon.Discount < 1 ||
		coupon.Discount > maxPrice {
		return done{}, refuse(http.StatusBadRequest,
			"give a code of up to 64 letters, digits, - and _, a buyer, and a discount from 1 to %d", maxPrice)
	}
	issued, err := a.Ledger.IssueCoupon(r.Context(), coupon)
	if err == nil && !issued {
		err = refuse(http.StatusConflict, "this code has been issued already")
	}
	return done{true}, err
}
