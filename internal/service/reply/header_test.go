package reply_test

import (
	"testing"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/internal/sample"
)

func TestOutcomesAndCapturesByHeader(t *testing.T) {
	shop, vars := sample.FirstPurchase(t, sample.Head+`buy:
  request: {path: /}
  capture: {order: {header: location, matches: "/orders/(\\w+)"}}
  outcomes:
    - {is: won, status: 302, header: {Location: "^/orders/"}}
    - {is: sold_out, header: {location: "^/cart$", X-Why: stock}}
    - {is: throttled, header: {Retry-After: ""}}
    - {is: rejected, header: {Set-Cookie: "banned=1"}}
`, "")
	for _, c := range []struct {
		headers []string
		want    history.Outcome
		order   string
	}{
		{[]string{"Location: /orders/81?new=1"}, history.Won, "81"},
		{[]string{"Location: /orders/"}, history.Won, ""},
		{[]string{"Location: /login?next=/orders/81"}, history.Unknown, ""},
		{[]string{"Location: /cart", "x-why: other", "x-why: no stock"}, history.SoldOut, ""},
		{[]string{"Location: /cart"}, history.Unknown, ""},
		{[]string{"Retry-After: 1"}, history.Throttled, ""},
		{[]string{"Set-Cookie: a=1", "Set-Cookie: banned=1"}, history.Rejected, ""},
	} {
		vars.Set(0, 1, 1)
		if got := shop.Buy.Read(sample.Reply(t, "302", "", c.headers...), vars); got.Outcome != c.want ||
			vars.Order() != c.order {
			t.Errorf("%q gave %+v and the order %q", c.headers, got, vars.Order())
		}
	}
}
