package server_test

import (
	"testing"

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
