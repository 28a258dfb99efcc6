package server_test

import (
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/platform/unit"
	"seckillctl/server"
	"seckillctl/server/internal/api/apitest"
	"seckillctl/server/internal/payment"
	"seckillctl/server/internal/testbed"
)

func callback(secret payment.Secret, body string) request {
	return request{
		Route: "POST /payments/callback", Body: body,
		Header: map[string]string{"X-Signature": secret.Sign([]byte(body))},
	}
}

// paying is the provider's callback for an order of sale 1, given by its path.
func paying(order string, amount int, id string) request {
	return callback(apitest.PaymentSecret,
		fmt.Sprintf(`{"sale":1,"order":%q,"amount":%d,"payment":%q}`, path.Base(order), amount, id))
}

func TestOnlyASignedCallbackForTheRightAmountPaysAndOnlyOnce(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 5, func(c *server.Config) {
		c.Settings.Orders.Sandbox, c.Settings.Orders.PaymentURL = false, "https://pay.invalid/checkout?shop=7"
	})
	api, order := shop.API, shop.Order("ann", "?quantity=2")
	link := api.As("ann", "POST "+order+"/payment").Is(200, `"amount":19800`)
	testbed.Equal(t, "link", link.URL, "https://pay.invalid/checkout?shop=7&ticket="+link.Ticket)
	api.Ask(request{Route: "POST /sandbox/pay?ticket=" + link.Ticket}).Is(404, "sandbox is off")

	good := paying(order, 19800, "p1")
	bill, signature, _ := strings.Cut(link.Ticket, ".")
	for _, forged := range []request{
		{Route: good.Route, Body: good.Body},
		{Route: good.Route, Body: good.Body + " ", Header: good.Header},
		{Route: good.Route, Body: good.Body, Header: map[string]string{"X-Signature": signature}},
		callback(apitest.TokenSecret, good.Body),
	} {
		api.Ask(forged).Is(401, "signature")
	}
	for _, malformed := range []request{
		callback(apitest.PaymentSecret, bill),
		callback(apitest.PaymentSecret, strings.Replace(good.Body, `"sale":1,`, "", 1)),
		paying(order, 19800, ""), paying(order, -1, "p1"), paying(order, 19800, strings.Repeat("p", 65)),
	} {
		api.Ask(malformed).Is(400, "send JSON")
	}
	api.Ask(paying(order, 9900, "p0")).Is(409, "costs 19800", "refund")
	api.As("ann", "GET "+order).Is(200, `"state":"unpaid"`)

	paid := api.Ask(good).Is(200, `"state":"paid"`)
	api.Ask(good).Is(200, paid.Body)
	api.Ask(paying(order, 19800, "p2")).Is(409, "another payment", "refund")
	api.As("ann", "POST "+order+"/cancel").Is(409, "is paid")
	api.As("ann", "POST "+order+"/payment").Is(409, "is paid")
	api.As("ann", "GET /orders").Is(200, paid.Body)
	api.As("bob", "GET /orders").Is(200, `{"orders":[]}`)
	shop.AgreeOn(3)
}

func TestAnOrderThatIsNotStoredYetIsAskedForAgain(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 5)
	api := shop.API
	shop.Worker.Stop()
	order := "/sales/1/orders/" + api.As("ann", buy).Is(200).Order
	api.As("ann", status).Is(200, `"stored":false`)
	for _, route := range []string{"GET " + order, "POST " + order + "/payment", "POST " + order + "/cancel"} {
		testbed.Equal(t, "Retry-After", api.As("ann", route).Is(425, "not stored yet").Header.Get("Retry-After"), "1")
		api.As("bob", route).Is(404)
	}
	api.Ask(paying(order, 9900, "p1")).Is(425)

	// The win is lost on its way, and only placing it again brings it back.
	testbed.Must(t, shop.Redis.XTrimMaxLen(t.Context(), "seckill:{1}:outbox", 0).Err())
	api.As("bob", "POST /sales/1/reorder").Is(404, "has not won")
	api.As("ann", "POST /sales/1/reorder").Is(200, path.Base(order))
	shop.Worker = apitest.Start(t, server.ServeWorker, shop.Config)
	api.Await(paying(order, 9900, "p1"), 200, `"state":"paid"`)
	api.As("ann", "POST /sales/1/reorder").Is(200, `"stored":true`)
	shop.AgreeOn(4)
}

func TestACancelledOrderFreesItsUnitItsCouponAndItsBuyer(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 2)
	api := shop.API
	const coupon = `{"code":"TEN","buyer":"ann","discount":1000}`
	shop.Worker.Admin("POST /admin/coupons", coupon).Is(200)
	shop.Worker.Admin("POST /admin/coupons", coupon).Is(409)
	api.As("bob", buy+"?coupon=TEN").Is(400, "coupon")
	first := shop.Order("ann", "?coupon=TEN")
	api.As("ann", buy+"?coupon=TEN").Is(400, "coupon")
	api.As("ann", buy).Is(409)
	stale := api.As("ann", "POST "+first+"/payment").Is(200, `"amount":8900`, `"coupon":"TEN"`)
	shop.Order("bob", "")
	api.As("cat", buy).Is(410)

	for range 2 {
		api.As("ann", "POST "+first+"/cancel").Is(200, `"state":"cancelled"`)
	}
	api.As("ann", status).Is(200, "none")
	shop.AgreeOn(1)
	api.Ask(request{Route: "POST " + stale.URL}).Is(409, "cancelled", "refund")

	link := api.As("ann", "POST "+shop.Order("ann", "?coupon=TEN")+"/payment").Is(200)
	api.Ask(request{Route: "POST " + link.URL + "0"}).Is(401)
	api.Ask(request{Route: "POST " + link.URL}).Is(200, `"state":"paid"`, `"amount":8900`)
	shop.AgreeOn(0)
}

func TestAnExpiredOrderCannotBePaidAndItsBuyerIsBannedUntilUnbanned(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 2, func(c *server.Config) {
		c.PayWithin, c.Settings.Orders.SweepEvery = 50*time.Millisecond, unit.Duration(100*time.Millisecond)
		guards := &c.Settings.Guards
		guards.Enabled, guards.BanAfter, guards.PerBuyer.Rate = true, 1, 0
	})
	api := shop.API
	shop.Worker.Admin("GET /admin/bans", "").Is(200, `{"buyers":[]}`)
	order := shop.Order("ann/1", "")
	api.Await(apitest.As("ann/1", "GET "+order), 200, `"state":"expired"`)
	api.Ask(paying(order, 9900, "p1")).Is(409, "expired", "refund")
	api.As("ann/1", "POST "+order+"/cancel").Is(409, "expired")
	shop.AgreeOn(2)

	probe := apitest.As("ann/1", buy+"?quantity=3") // cannot win
	api.Await(probe, 403, "banned")
	shop.Worker.Admin("GET /admin/bans", "").Is(200, `["ann/1"]`)
	shop.Worker.Admin("DELETE /admin/bans/ann%2F1", "").Is(200)
	api.Await(apitest.As("ann/1", buy), 200)
}
