package server

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/testbed"
	"seckillctl/server/internal/token"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

func newConfig(t *testing.T, strategy string, stock int64) (Config, *testbed.Redis) {
	redis := testbed.StartRedis(t)
	return Config{
		Strategy: strategy, Stock: stock, TokenSecret: tokenSecret, AdminToken: adminToken,
		RedisURL: "redis://" + redis.Address, QueueURL: testbed.StartNATS(t), LedgerURL: testbed.LedgerURL(t),
	}, redis
}

// node is a running API instance or worker.
type node struct {
	net.Listener
	t        *testing.T
	closed   atomic.Bool
	shutDown context.CancelFunc
	wait     func() error
}

func (n *node) Close() error {
	n.closed.Store(true)
	return n.Listener.Close()
}

func start(t *testing.T, serve func(context.Context, Config, net.Listener) error, config Config) *node {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	n := &node{Listener: testbed.Listen(t), t: t, shutDown: cancel, wait: sync.OnceValue(func() error { return <-ended })}
	go func() { ended <- serve(ctx, config, n) }()
	t.Cleanup(func() { testbed.Must(t, n.wait()) })
	testbed.Equal(t, "health", n.ask("GET", "/health", "").code, http.StatusOK)
	return n
}

type answer struct {
	code           int
	Outcome, Order string
	Stored         bool
	Backlog        int
	Parked         []struct{ ID int }
}

var client = &http.Client{Timeout: 15 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

func (n *node) ask(method, path, bearer string) (got answer) {
	n.t.Helper()
	request, err := http.NewRequestWithContext(n.t.Context(), method, "http://"+n.Addr().String()+path, nil)
	testbed.Must(n.t, err)
	request.Header.Set("Authorization", "Bearer "+bearer)
	reply, err := client.Do(request)
	testbed.Must(n.t, err)
	defer reply.Body.Close()
	testbed.Must(n.t, json.NewDecoder(reply.Body).Decode(&got))
	got.code = reply.StatusCode
	return got
}

func (n *node) buy(buyer string) answer {
	n.t.Helper()
	return n.ask("POST", "/sales/1/buy", token.NewSigner(tokenSecret).Sign(buyer))
}

func (n *node) status(buyer string) answer {
	n.t.Helper()
	return n.ask("GET", "/sales/1/status", token.NewSigner(tokenSecret).Sign(buyer))
}

func (n *node) awaitDrained() {
	n.t.Helper()
	testbed.Await(n.t, "the backlog to drain", func() bool {
		got := n.ask("GET", "/admin/backlog", adminToken)
		return got.code == http.StatusOK && got.Backlog == 0
	})
}

// A flaw takes a crowd or a fault to show.
func TestEveryStrategySellsToBuyersWhoTakeTurnsAcrossARestart(t *testing.T) {
	for _, strategy := range Strategies() {
		t.Run(strategy.Name, func(t *testing.T) {
			config, _ := newConfig(t, strategy.Name, 2)
			worker := start(t, ServeWorker, config)
			api := start(t, ServeAPI, config)
			won := api.buy("ann")
			testbed.Equal(t, "first buyer", won.Outcome, "won")
			worker.awaitDrained()

			worker.shutDown()
			testbed.Must(t, worker.wait())
			start(t, ServeWorker, config)
			testbed.Equal(t, "second buyer", api.buy("bob").Outcome, "won")
			testbed.Equal(t, "third buyer", api.buy("cat").Outcome, "sold_out")
			status := api.status("ann")
			testbed.Equal(t, "order", status.Order, won.Order)
			testbed.Equal(t, "stored", status.Stored, true)
			testbed.Equal(t, "third buyer's status", api.status("cat").Outcome, "none")
		})
	}
}

func TestShutdownFinishesAPurchaseUnderWay(t *testing.T) {
	config, redis := newConfig(t, "reference", 2)
	worker := start(t, ServeWorker, config)
	proxy := testbed.StartProxy(t, redis.Address)
	config.RedisRoutes = map[string]string{redis.Address: proxy.Address}
	api := start(t, ServeAPI, config)

	// The shutdown begins while Redis's reply is on its way.
	proxy.OnScriptReply(func() bool {
		api.shutDown()
		for !api.closed.Load() && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		return true
	})
	won := api.buy("ann")
	testbed.Equal(t, "outcome", won.Outcome, "won")
	testbed.Equal(t, "listener closed", api.closed.Load(), true)
	testbed.Must(t, api.wait())

	worker.awaitDrained()
	testbed.Equal(t, "order", start(t, ServeAPI, config).status("ann").Order, won.Order)
}

func TestTheAdminReleasesAnUnreadableMessage(t *testing.T) {
	config, _ := newConfig(t, "reference", 2)
	worker := start(t, ServeWorker, config)
	orders, err := queue.Open(config.QueueURL)
	testbed.Must(t, err)
	defer orders.Close()
	testbed.Must(t, orders.Publish(t.Context(), []byte("not JSON")))
	worker.awaitDrained()

	testbed.Equal(t, "parked", len(worker.ask("GET", "/admin/parked", adminToken).Parked), 1)
	for _, step := range []struct {
		repair string
		want   int
	}{{"replay", http.StatusConflict}, {"release", http.StatusOK}, {"release", http.StatusOK}, {"replay", http.StatusNotFound}} {
		testbed.Equal(t, step.repair, worker.ask("POST", "/admin/parked/1/"+step.repair, adminToken).code, step.want)
	}
	testbed.Equal(t, "parked", len(worker.ask("GET", "/admin/parked", adminToken).Parked), 0)
}
