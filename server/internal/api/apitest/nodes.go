// Package apitest runs the whole server in a test's process, on real stores, and checks every reply against the OpenAPI
// description.
package apitest

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"seckillctl/internal/settings"
	"seckillctl/server"
	"seckillctl/server/internal/testbed"
)

// The secrets of every test server.
const (
	TokenSecret   = "sixteen-letters!"
	AdminToken    = "sixteen-letters?"
	PaymentSecret = "sixteen-letters."
)

// NewConfig starts the stores of a sale that takes sandbox payments. Guards are off, since tests poll.
func NewConfig(t *testing.T, stock int64) (server.Config, *testbed.Redis) {
	redis := testbed.StartRedis(t, "--notify-keyspace-events", "Kx")
	config := server.Config{
		Strategy: "reference", Stock: stock, Settings: settings.Default(),
		TokenSecret: TokenSecret, AdminToken: AdminToken, PaymentSecret: PaymentSecret,
		RedisURL: "redis://" + redis.Address, QueueURL: testbed.StartNATS(t), LedgerURL: testbed.LedgerURL(t),
	}
	config.Settings.Orders.Sandbox, config.Settings.Guards.Enabled = true, false
	return config, redis
}

// Node is a running API instance or worker.
type Node struct {
	net.Listener
	Closed   atomic.Bool
	ShutDown context.CancelFunc

	t    *testing.T
	wait func() error
}

// Close notes that the server has stopped listening.
func (n *Node) Close() error {
	n.Closed.Store(true)
	return n.Listener.Close()
}

// Stop shuts the node down, and waits for that.
func (n *Node) Stop() {
	n.t.Helper()
	n.ShutDown()
	testbed.Must(n.t, n.wait())
}

// Start returns once the node answers, which may be before it is ready.
func Start(t *testing.T, serve func(context.Context, server.Config, net.Listener) error, config server.Config) *Node {
	t.Helper()
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	ended := make(chan error, 1)
	n := &Node{
		Listener: testbed.Listen(t), t: t, ShutDown: cancel, wait: sync.OnceValue(func() error { return <-ended }),
	}
	go func() { ended <- serve(ctx, config, n) }()
	t.Cleanup(n.Stop)
	n.Ask(Request{Route: "GET /health"}).Is(http.StatusOK)
	return n
}

// Shop is a worker and one API instance.
type Shop struct {
	Config      server.Config
	Redis       *testbed.Redis
	API, Worker *Node
}

// Open starts a shop, with the changes made to NewConfig's config.
func Open(t *testing.T, stock int64, changes ...func(*server.Config)) Shop {
	t.Helper()
	config, redis := NewConfig(t, stock)
	for _, change := range changes {
		change(&config)
	}
	worker := Start(t, server.ServeWorker, config)
	api := Start(t, server.ServeAPI, config)
	api.Await(Request{Route: "GET /ready"}, http.StatusOK)
	return Shop{config, redis, api, worker}
}

// Order wins one unit of sale 1, and returns the order's path once it is stored.
func (s Shop) Order(buyer, query string) (path string) {
	s.API.t.Helper()
	// Returned stock takes a moment to sell again.
	won := s.API.Await(As(buyer, "POST /sales/1/buy"+query), http.StatusOK)
	path = "/sales/1/orders/" + won.Order
	s.API.Await(As(buyer, "GET "+path), http.StatusOK)
	return path
}

// AwaitDrained waits until the worker has nothing left to do.
func (n *Node) AwaitDrained() {
	n.t.Helper()
	testbed.Await(n.t, "the backlog to drain", func() bool {
		got := n.Admin("GET /admin/backlog", "")
		return got.Code == http.StatusOK && got.Backlog == 0
	})
}

// AgreeOn ends the test unless Redis and the ledger agree that so many units of sale 1 are left.
func (s Shop) AgreeOn(left int64) {
	s.API.t.Helper()
	var drift Reply
	testbed.Await(s.API.t, "the stores to settle", func() bool {
		drift = s.Worker.Admin("GET /admin/sales/1/drift", "")
		return drift.Settled
	})
	if !drift.Agree || drift.LedgerStock != left {
		s.API.t.Fatalf("want %d left in both stores, got %s", left, drift.Body)
	}
}
