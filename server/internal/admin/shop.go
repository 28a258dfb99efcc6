package admin

import (
	"net/http"
	"regexp"
	"strings"

	"seckillctl/server/internal/items"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/token"
)

var couponCode = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func (d Desk) putItem(r *http.Request) (done, error) {
	var item ledger.Item
	id, err := idOf(r)
	if err == nil {
		err = readJSON(r, &item)
	}
	if err == nil && (item.Title == "" || strings.ContainsRune(item.Title+item.Description, 0)) {
		err = refuse(http.StatusBadRequest, "give the item a title, and no NUL in its text")
	}
	if err == nil {
		err = d.Ledger.PutItem(r.Context(), id, item)
	}
	if err != nil {
		return done{}, err
	}
	return done{true}, items.Forget(r.Context(), d.Redis(), id)
}

func (d Desk) issueCoupon(r *http.Request) (done, error) {
	var coupon ledger.Coupon
	if err := readJSON(r, &coupon); err != nil {
		return done{}, err
	}
	if !couponCode.MatchString(coupon.Code) || !token.IsBuyer(coupon.Buyer) || coupon.Discount < 1 || coupon.Discount > maxPrice {
		return done{}, refuse(http.StatusBadRequest, "give a code of up to 64 letters, digits, - and _, a buyer, and a discount from 1 to %d", maxPrice)
	}
	issued, err := d.Ledger.IssueCoupon(r.Context(), coupon)
	if err == nil && !issued {
		err = refuse(http.StatusConflict, "this code has been issued already")
	}
	return done{true}, err
}

func (d Desk) listBans(r *http.Request) (map[string][]string, error) {
	banned, err := d.Ledger.Banned(r.Context())
	return map[string][]string{"buyers": banned}, err
}

func (d Desk) unban(r *http.Request) (done, error) {
	buyer := r.PathValue("buyer")
	if !token.IsBuyer(buyer) {
		return done{}, refuse(http.StatusNotFound, "this is no buyer's id")
	}
	return done{true}, d.Ledger.Unban(r.Context(), buyer)
}
