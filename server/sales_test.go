package server_test

import (
	"testing"

	"seckillctl/server"
	"seckillctl/server/internal/api/apitest"
	"seckillctl/server/internal/testbed"
)

func TestSalesRunAndStopApart(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 3)
	api, worker := shop.API, shop.Worker
	const terms = `{"stock":2,"price":500,"closes":"2999-01-01T08:00:00.0005+08:00"}`
	worker.Admin("PUT /admin/items/2", `{"title":"Kettle"}`).Is(200)
	worker.Admin("PUT /admin/sales/2", terms).Is(200, `"left":2`, `"pay_within":"15m0s"`)
	api.Await(request{Route: "GET /items/2"}, 200, "Kettle")
	second := api.Await(apitest.As("ann", "POST /sales/2/buy"), 200).Order
	shop.Order("ann", "")
	api.Await(apitest.As("ann", "GET /sales/2/orders/"+second), 200, `"amount":500`, `"expires"`)
	api.As("ann", "GET /sales/1/orders/"+second).Is(404)
	worker.Admin("PUT /admin/sales/2", terms).Is(200, `"left":1`)
	worker.Admin("PUT /admin/sales/2", `{"stock":9,"price":500}`).Is(409, "other values")

	for range 2 {
		worker.Admin("POST /admin/sales/2/stop", "").Is(200)
	}
	api.As("bob", "POST /sales/2/buy").Is(403, "closed")
	api.As("bob", buy).Is(200)
	api.Await(request{Route: "GET /sales/2"}, 200, `"stopped":true`)
	worker.Admin("POST /admin/sales/2/resume", "").Is(200)
	api.As("bob", "POST /sales/2/buy").Is(200)
	api.As("cat", "POST /sales/2/buy").Is(410)
	api.Await(request{Route: "GET /sales/2"}, 200, `"stock":"none"`, `"stopped":false`)
	shop.AgreeOn(1)
}

func TestDriftIsReportedAndRepairedOnRequest(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 5)
	order := shop.Order("ann", "")
	shop.AgreeOn(4)
	testbed.Must(t, shop.Redis.Del(t.Context(), "seckill:{1}:claim:1:ann").Err())
	testbed.Must(t, shop.Redis.DecrBy(t.Context(), "seckill:{1}:stock", 2).Err())
	for range 2 {
		shop.Worker.Admin("GET /admin/sales/1/drift", "").Is(200, `"agree":false`,
			`"redis_stock":2`, `"orders_without_claim":{"count":1`)
	}
	shop.Worker.Admin("POST /admin/sales/1/repair", "").Is(200, `"agree":true`)
	shop.AgreeOn(4)
	shop.API.As("ann", buy).Is(409)
	shop.API.As("ann", "GET "+order).Is(200, `"state":"unpaid"`)
}

func TestEachItemHasItsOwnStockAndOrders(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 0, func(c *server.Config) { c.Items = server.Items{2: 1, 70: 2} })
	api := shop.API
	hot, cold := api.As("ann", "POST /sales/2/buy").Is(200).Order, api.As("ann", "POST /sales/70/buy").Is(200).Order
	if hot == cold {
		t.Errorf("both orders have the id %s", hot)
	}
	api.As("bob", "POST /sales/2/buy").Is(410)
	api.As("bob", buy).Is(404)
	api.Await(request{Route: "GET /items/70"}, 200, "Item 70")
	api.Await(apitest.As("ann", "POST /sales/2/orders/"+hot+"/cancel"), 200)
	api.Await(apitest.As("bob", "POST /sales/2/buy"), 200)
	shop.Worker.AwaitDrained()

	shop.Worker.Stop()
	shop.Config.Items = server.Items{2: 9, 70: 9} // a restart must not reload the stock
	worker := apitest.Start(t, server.ServeWorker, shop.Config)
	worker.Admin("GET /admin/sales/2/drift", "").Is(200, `"agree":true`, `"redis_stock":0`)
	worker.Admin("GET /admin/sales/70/drift", "").Is(200, `"agree":true`, `"redis_stock":1`)
}

func TestAnInstanceIsNotReadyUntilAllItsItemsAreOnSale(t *testing.T) {
	t.Parallel()
	config, _ := apitest.NewConfig(t, 1)
	worker := apitest.Start(t, server.ServeWorker, config)
	config.Items = server.Items{1: 1, 2: 1}
	api := apitest.Start(t, server.ServeAPI, config)
	api.Ask(request{Route: "GET /ready"}).Is(503)
	api.As("ann", "POST /sales/2/buy").Is(503, "throttled")
	worker.Admin("PUT /admin/sales/2", `{"stock":1,"price":5}`).Is(200)
	api.Await(request{Route: "GET /ready"}, 200)
	api.As("ann", "POST /sales/2/buy").Is(200)
}
