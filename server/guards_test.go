package server_test

import (
	"fmt"
	"testing"
	"time"

	"seckillctl/internal/platform/unit"
	"seckillctl/internal/settings"
	"seckillctl/server"
	"seckillctl/server/internal/api/apitest"
)

func TestALinkWorksOnceForItsBuyerAndCannotBeHadEarly(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 5, func(c *server.Config) { c.Settings.Guards.Links = true })
	api, other := shop.API, apitest.Start(t, server.ServeAPI, shop.Config)
	shop.Worker.Admin("PUT /admin/sales/2", `{"stock":1,"price":1,"opens":"2999-01-01T00:00:00Z"}`).Is(200)
	api.Await(request{Route: "GET /sales/2"}, 200, `"needs_link":true`)
	api.As("ann", "POST /sales/2/link").Is(403, "closed")

	query := "?link=" + api.As("ann", "POST /sales/1/link").Is(200).Link
	api.As("ann", buy).Is(403, "link is missing")
	api.As("bob", buy+query).Is(403, "not made for this buyer")
	api.As("ann", "POST /sales/2/buy"+query).Is(403, "not made for this buyer and sale")
	other.As("ann", buy+query).Is(200)
	api.As("ann", buy+query).Is(403, "has been used")
	shop.AgreeOn(4)
}

func TestOnlyBuyersWhoRegisteredInTimeMayBuy(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 5, func(c *server.Config) {
		c.Settings.Guards.Registration = unit.Duration(100 * time.Millisecond)
	})
	api := shop.API
	api.As("ann", "POST /sales/1/registration").Is(403, "does not accept registrations") // it has no opening
	opens := time.Now().Add(4 * time.Second).Format(time.RFC3339Nano)
	shop.Worker.Admin("PUT /admin/sales/2", fmt.Sprintf(`{"stock":5,"price":1,"opens":%q}`, opens)).Is(200)
	api.Await(request{Route: "GET /sales/2"}, 200, "register_by")
	for range 2 {
		api.As("ann", "POST /sales/2/registration").Is(200)
	}
	api.As("ann", "POST /sales/2/buy").Is(403, "closed")

	api.Await(apitest.As("bob", "POST /sales/2/buy"), 403, "did not register")
	api.As("bob", "POST /sales/2/registration").Is(403, "does not accept registrations")
	api.As("ann", "POST /sales/2/buy").Is(200)
}

func TestGuardsReadTheClientAddressOnlyFromTrustedProxies(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 9, func(c *server.Config) {
		guards := &c.Settings.Guards
		guards.Enabled, guards.AccountsPerDevice = true, 1
		guards.DenyAddresses, guards.DenyAgents = []string{"198.51.100.0/24"}, []string{"sniper"}
		guards.PerAddress = settings.Limit{Algorithm: settings.FixedWindow, Rate: 2, Per: unit.Duration(time.Hour)}
	})
	with := func(buyer, name, value string) request {
		return request{Route: buy, Bearer: apitest.Token(buyer), Header: map[string]string{name: value}}
	}
	const from = "X-Forwarded-For"
	direct := shop.API
	direct.Ask(with("ann", from, "198.51.100.1")).Is(200)
	direct.Ask(with("bob", from, "192.0.2.1")).Is(200)
	direct.Ask(with("cat", from, "192.0.2.2")).Is(429, "this address")

	shop.Config.Settings.Guards.TrustedProxies = []string{"127.0.0.1"}
	proxied := apitest.Start(t, server.ServeAPI, shop.Config)
	proxied.Ask(with("cat", from, "192.0.2.1, 198.51.100.1")).Is(403, "this address")
	for i, buyer := range []string{"cat", "dan", "eve"} {
		proxied.Ask(with(buyer, from, fmt.Sprintf("198.51.100.1, 192.0.2.%d", i))).Is(200)
	}
	proxied.Ask(with("fay", "User-Agent", "Sniper/2")).Is(403, "this program")
	proxied.Ask(with("fay", "X-Device-Id", "phone")).Is(200)
	proxied.Ask(with("gus", "X-Device-Id", "phone")).Is(403, "this device")
	shop.AgreeOn(3)
}
