package page_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"seckillctl/internal/platform/unit"
	"seckillctl/server"
	"seckillctl/server/internal/api/apitest"
	"seckillctl/server/internal/page"
	"seckillctl/server/internal/testbed"
)

func TestACDNCanKeepThePage(t *testing.T) {
	t.Parallel()
	api := apitest.Open(t, 1).API
	got := api.Ask(apitest.Request{Route: "GET /sales/1/page"}).Is(200, string(page.HTML))
	testbed.Equal(t, "Cache-Control", got.Header.Get("Cache-Control"), "public, max-age=300")
	for tag, want := range map[string]int{got.Header.Get("ETag"): 304, "W/" + page.ETag: 304, `"older"`: 200} {
		api.Ask(apitest.Request{Route: "GET /sales/1/page", Header: map[string]string{"If-None-Match": tag}}).Is(want)
	}
}

func TestInABrowser(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	for name, journey := range map[string]func(*testing.T, context.Context){
		"buy, cancel, buy again and pay":        buyCancelAndPay,
		"register, and count down to an expiry": registerAndCountDown,
		"a lost reply and a late order":         lostReplyAndLateOrder,
		"queue, and pay at a provider":          queueAndLeaveToPay,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			journey(t, browser)
		})
	}
}

func buyCancelAndPay(t *testing.T, browser context.Context) {
	shop := apitest.Open(t, 5, func(c *server.Config) { c.PayWithin, c.Settings.Guards.Links = 15*time.Minute, true })
	shop.Worker.Admin("PUT /admin/items/1",
		`{"title":"<b>Kettle</b>","description":"<img src=x onerror=alert(1)> Boils a litre in two minutes."}`).Is(200)
	p := newPhone(t, browser, shop)
	p.do(chromedp.Navigate(p.url + "/sales/1/page"))
	p.sees("personal link", "<b>Kettle</b>", "<img src=x", "99.00", "In stock")
	p.await(`!document.querySelector('b, img, button:not([hidden])')`)

	p.open(1, "zoë")
	p.press("buy")
	p.sees("Pay 99.00")
	testbed.Equal(t, "buys", p.buys.Load(), 1)
	p.await(
		`!location.href.includes('token') && /^00:1[45]:/.test(countdown.textContent) && document.documentElement.scrollWidth <= 375`)
	p.do(chromedp.Reload())
	p.sees("Pay 99.00", shop.API.As("zoë", "GET /sales/1/status").Order)

	p.press("cancel")
	p.sees("is cancelled")
	shop.AgreeOn(5)
	p.press("buy")
	p.press("pay")
	p.sees("Paid.")
	testbed.Equal(t, "buys", p.buys.Load(), 2)
	shop.API.As("zoë", "GET /orders").Is(200, `"paid"`, `"cancelled"`)
}

func registerAndCountDown(t *testing.T, browser context.Context) {
	shop := apitest.Open(t, 1, func(c *server.Config) { c.Settings.Guards.Registration = unit.Duration(time.Minute) })
	opens := time.Now().Add(30 * time.Minute).Format(time.RFC3339) // long past, by the phone's clock
	shop.Worker.Admin("PUT /admin/sales/2", fmt.Sprintf(`{"stock":1,"price":1,"opens":%q}`, opens)).Is(200)
	shop.Worker.Admin("PUT /admin/sales/3", `{"stock":1,"price":1,"pay_within":"1ms"}`).Is(200)
	shop.API.Await(apitest.Request{Route: "GET /sales/3"}, 200)
	p := newPhone(t, browser, shop, http.StatusNotFound) // neither item has details
	p.open(2, "ann")
	p.sees("Item 2")
	p.press("register")
	p.sees("You are registered")
	p.await(
		`Date.now() > Date.parse(state.sale.opens) && /^00:2[89]:/.test(countdown.textContent) && !state.busy && buy.disabled && !buy.hidden`)
	p.await(`(skipped += 1800e3, render(), !buy.disabled)`)

	p.open(3, "ann")
	p.press("buy")
	p.sees("expired")
}

func lostReplyAndLateOrder(t *testing.T, browser context.Context) {
	shop := apitest.Open(t, 100)
	shop.Order("bob", "?quantity=99")
	shop.API.Await(apitest.Request{Route: "GET /items/1"}, 503)
	shop.Worker.Stop()
	p := newPhone(t, browser, shop, http.StatusServiceUnavailable, http.StatusGatewayTimeout)
	p.loseReplies.Store(true)
	p.open(1, "ann")
	p.sees("Almost gone", "details cannot be shown")
	p.press("buy")
	p.sees("It is yours")
	testbed.Equal(t, "buys", p.buys.Load(), 1)

	testbed.Must(t, shop.Redis.XTrimMaxLen(t.Context(), "seckill:{1}:outbox", 0).Err())
	p.await(`(skipped = 5000, true)`)
	p.press("reorder")
	p.sees("sent again")
	apitest.Start(t, server.ServeWorker, shop.Config)
	p.sees("Pay 99.00")

	p.open(1, "cat")
	p.await(`stock.textContent === 'Sold out' && buy.disabled && pay.hidden`)
}

func queueAndLeaveToPay(t *testing.T, browser context.Context) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "The provider has a ticket: ", r.URL.Query().Has("ticket"))
	}))
	t.Cleanup(provider.Close)
	shop := apitest.Open(t, 5, func(c *server.Config) {
		c.Settings.Overload.WaitingRoom.Size, c.Settings.Orders.Sandbox, c.Settings.Orders.PaymentURL = 5,
			false, provider.URL
	})
	shop.Worker.Stop()
	p := newPhone(t, browser, shop, http.StatusUnauthorized)
	p.do(chromedp.Navigate(p.url + "/sales/1/page#token=ann.forged"))
	p.sees("not valid")
	p.open(1, "ann")
	p.press("buy")
	p.sees("in the queue")
	p.do(chromedp.Reload())
	p.sees("in the queue")
	apitest.Start(t, server.ServeWorker, shop.Config)
	p.press("pay")
	p.sees("The provider has a ticket: true")
}
