package server_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"seckillctl/server"
	"seckillctl/server/internal/api/apitest"
	"seckillctl/server/internal/testbed"
)

func TestDetailsAreShedInTheRaceForTheLastUnits(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 100)
	api, item, sale := shop.API, request{Route: "GET /items/1"}, request{Route: "GET /sales/1"}
	api.Ask(sale).Is(200, `"stock":"plenty"`)
	api.Ask(item).Is(200, "title")
	shop.Order("ann", "?quantity=97")
	api.Await(sale, 200, `"stock":"low"`)
	api.Ask(item).Is(503, "low stock")
	shop.Order("bob", "?quantity=3")
	api.Await(item, 200)
	api.Ask(sale).Is(200, `"stock":"none"`)
}

// stall starts an instance at which a request of ann's is stuck in Redis until the test ends.
func stall(t *testing.T, shop apitest.Shop, route string) *apitest.Node {
	proxy := testbed.StartProxy(t, shop.Redis.Address)
	shop.Config.RedisRoutes = map[string]string{shop.Redis.Address: proxy.Address}
	api := apitest.Start(t, server.ServeAPI, shop.Config)
	var held atomic.Bool
	proxy.OnScriptReply(func() bool {
		held.Store(true)
		<-t.Context().Done()
		return true
	})
	var asking sync.WaitGroup
	t.Cleanup(asking.Wait)
	asking.Go(func() {
		method, path, _ := strings.Cut(route, " ")
		for t.Context().Err() == nil { // again, if the server gives up on Redis
			stuck, _ := http.NewRequestWithContext(t.Context(), method, "http://"+api.Addr().String()+path, nil)
			stuck.Header.Set("Authorization", "Bearer "+apitest.Token("ann"))
			if reply, err := http.DefaultClient.Do(stuck); err == nil {
				_ = reply.Body.Close()
			}
		}
	})
	testbed.Await(t, "the request to reach Redis", held.Load)
	return api
}

func TestDetailsAreShedUnderLoad(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 5, func(c *server.Config) { c.Settings.Overload.ShedAbove = 1 })
	shop.API.Ask(request{Route: "GET /items/1"}).Is(200)
	stall(t, shop, buy).Await(request{Route: "GET /items/1"}, 503, "high load")
}

func exhaustAPool(t *testing.T) (apitest.Shop, *apitest.Node) {
	shop := apitest.Open(t, 5, func(c *server.Config) { c.Settings.Overload.RedisPool.Size = 1 })
	api := stall(t, shop, status)
	api.Await(request{Route: "GET /items/1"}, 503, "the redis pool is exhausted")
	return shop, api
}

func TestAnExhaustedPoolIsNamedAndSparesWhatDoesNotUseIt(t *testing.T) {
	t.Parallel()
	_, api := exhaustAPool(t)
	api.As("bob", "GET /orders").Is(200)
	api.Ask(request{Route: "GET /sales/1"}).Is(200)
}

func TestAFullBacklogAnswersTooBusy(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 5, func(c *server.Config) { c.Settings.Overload.MaxBacklog = 1 })
	shop.Worker.Stop()
	shop.API.As("ann", buy).Is(200)
	testbed.Equal(t, "Retry-After", shop.API.As("bob", buy).Is(503, "too busy").Header.Get("Retry-After"), "1")
	apitest.Start(t, server.ServeWorker, shop.Config)
	shop.API.Await(apitest.As("bob", buy), 200)
}

func TestATicketIsItsBuyersAndIsAnsweredInTurn(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 1, func(c *server.Config) { c.Settings.Overload.WaitingRoom.Size = 2 })
	api := shop.API
	shop.Worker.Stop()
	first, second := api.As("ann", buy).Is(202).Ticket, api.As("bob", buy).Is(202).Ticket
	api.As("cat", buy).Is(503, "too busy")
	const poll = "GET /sales/1/tickets/"
	api.As("ann", poll+first).Is(202)
	api.As("bob", poll+first).Is(404)

	apitest.Start(t, server.ServeWorker, shop.Config)
	api.Await(apitest.As("ann", poll+first), 200, `"order":"`+first)
	api.Await(apitest.As("bob", poll+second), 410)
}
