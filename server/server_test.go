package server_test

import (
	"log/slog"
	"net/http"
	"os"
	"testing"
	"time"

	"seckillctl/server"
	"seckillctl/server/internal/api/apitest"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/testbed"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

type request = apitest.Request

const (
	buy    = "POST /sales/1/buy"
	status = "GET /sales/1/status"
)

// A design's flaw shows only with concurrent buyers or a fault.
func TestEveryStrategySellsToBuyersWhoTakeTurnsAcrossARestart(t *testing.T) {
	t.Parallel()
	for _, strategy := range server.Strategies() {
		t.Run(strategy.Name, func(t *testing.T) {
			t.Parallel()
			config, _ := apitest.NewConfig(t, 2)
			config.Strategy = strategy.Name
			if strategy.NeedsRowLocks || strategy.NeedsIndependentMasters {
				testbed.Equal(t, "refused on this stack", config.Validate() != nil, true)
				return
			}
			if strategy.Name == "lua-segments" {
				config.Settings.Segments = 2 // one unit each, in ann's and in bob's
			}
			worker := apitest.Start(t, server.ServeWorker, config)
			api := apitest.Start(t, server.ServeAPI, config)
			won := api.As("ann", buy)
			testbed.Equal(t, "first buyer", won.Outcome, "won")
			testbed.Equal(t, "first buyer again", api.As("ann", buy).Outcome, "duplicate")
			if strategy.Name != "lua-flush" { // which stores nothing before the sell-out
				worker.AwaitDrained()
			}

			worker.Stop()
			worker = apitest.Start(t, server.ServeWorker, config)
			testbed.Equal(t, "second buyer", api.As("bob", buy).Outcome, "won")
			testbed.Equal(t, "third buyer", api.As("cat", buy).Outcome, "sold_out")
			worker.AwaitDrained()
			held := api.As("ann", status)
			testbed.Equal(t, "order", held.Order, won.Order)
			testbed.Equal(t, "stored", held.Stored, true)
			testbed.Equal(t, "third buyer's status", api.As("cat", status).Outcome, "none")
		})
	}
}

func TestShutdownFinishesAPurchaseUnderWay(t *testing.T) {
	t.Parallel()
	config, redis := apitest.NewConfig(t, 2)
	worker := apitest.Start(t, server.ServeWorker, config)
	proxy := testbed.StartProxy(t, redis.Address)
	config.RedisRoutes = map[string]string{redis.Address: proxy.Address}
	api := apitest.Start(t, server.ServeAPI, config)

	// The shutdown begins while Redis's reply is on its way.
	proxy.OnScriptReply(func() bool {
		api.ShutDown()
		for !api.Closed.Load() && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		return true
	})
	won := api.As("ann", buy)
	testbed.Equal(t, "outcome", won.Outcome, "won")
	testbed.Equal(t, "listener closed", api.Closed.Load(), true)
	api.Stop()

	worker.AwaitDrained()
	testbed.Equal(t, "order", apitest.Start(t, server.ServeAPI, config).As("ann", status).Order, won.Order)
}

func TestTheAdminReleasesAnUnreadableMessage(t *testing.T) {
	t.Parallel()
	config, _ := apitest.NewConfig(t, 2)
	worker := apitest.Start(t, server.ServeWorker, config)
	orders, err := queue.Open(config.QueueURL, queue.Orders)
	testbed.Must(t, err)
	defer orders.Close()
	testbed.Must(t, orders.Publish(t.Context(), []byte("not JSON")))
	worker.AwaitDrained()

	testbed.Equal(t, "parked", len(worker.Admin("GET /admin/parked", "").Parked), 1)
	for _, step := range []struct {
		repair string
		want   int
	}{
		{"replay", http.StatusConflict}, {"release", http.StatusOK}, {"release", http.StatusOK},
		{"replay", http.StatusNotFound},
	} {
		testbed.Equal(t, step.repair, worker.Admin("POST /admin/parked/1/"+step.repair, "").Code, step.want)
	}
	testbed.Equal(t, "parked", len(worker.Admin("GET /admin/parked", "").Parked), 0)
}

func TestAnInstanceIsReadyOnceAWorkerHasPreparedASaleAndStaysSoWithoutRedis(t *testing.T) {
	t.Parallel()
	config, redis := apitest.NewConfig(t, 2)
	api, ready := apitest.Start(t, server.ServeAPI, config), request{Route: "GET /ready"}
	api.Ask(ready).Is(503)
	api.As("ann", buy).Is(503, "starting")

	apitest.Start(t, server.ServeWorker, config).Ask(ready).Is(200)
	api.Await(ready, 200)
	api.As("ann", buy).Is(200)
	redis.Kill()
	api.Await(apitest.As("bob", buy), 503)
	api.Ask(ready).Is(200)
}
