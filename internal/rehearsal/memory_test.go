package rehearsal_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"seckillctl/chaos"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

const memoryTarget = `
url: %s
sale: {stock: 10}
buy:
  request: {method: POST, path: "/buy/{{user}}"}
  outcomes: [{is: won, status: 201}, {is: sold_out, status: 410}, {is: duplicate, status: 409}]
audit:
  orders: {http: /orders}
  stock: {memory: {http: /stock}}
  backlog: {http: /backlog}
`

type order struct {
	ID    int    `json:"order_id"`
	Buyer string `json:"user_id"`
}

// memoryShop is a service.System that keeps its sale in memory.
type memoryShop struct {
	file *targetfile.File

	// What a test makes it do.
	extraUnits         int // that it sells beyond the stock
	keepsOrders        bool
	startErr, checkErr error
	doubt              string
	onBuy              func(run service.Run)

	mu     sync.Mutex
	run    service.Run
	target *target.Target
	orders []order
	calls  []string
}

func newMemoryShop(t *testing.T) *memoryShop {
	shop := &memoryShop{}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /buy/{user}", shop.buy)
	routes.HandleFunc("GET /orders", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(shop.orders)
	})
	routes.HandleFunc("GET /stock", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, shop.left()) })
	routes.HandleFunc("GET /backlog", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, 0) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		shop.mu.Lock()
		defer shop.mu.Unlock()
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)

	path := filepath.Join(t.TempDir(), "target.yaml")
	err := os.WriteFile(path, fmt.Appendf(nil, memoryTarget, server.URL), 0o600)
	if err == nil {
		shop.file, err = targetfile.Load(path, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return shop
}

func (m *memoryShop) left() int { return m.run.Scenario.Sale.Stock - len(m.orders) }

func (m *memoryShop) buy(w http.ResponseWriter, r *http.Request) {
	if m.onBuy != nil {
		m.onBuy(m.run)
	}
	switch buyer := r.PathValue("user"); {
	case slices.ContainsFunc(m.orders, func(o order) bool { return o.Buyer == buyer }):
		w.WriteHeader(http.StatusConflict)
	case m.left()+m.extraUnits <= 0:
		w.WriteHeader(http.StatusGone)
	default:
		m.orders = append(m.orders, order{len(m.orders) + 1, buyer})
		w.WriteHeader(http.StatusCreated)
	}
}

func (m *memoryShop) called(method string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls = append(m.calls, method)
}

func (m *memoryShop) Start(_ context.Context, run service.Run) (service.Sale, error) {
	m.called("start")
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.run, m.target = run, target.Open(m.file, run.Run); !m.keepsOrders {
		m.orders = []order{}
	}
	return service.Sale{File: m.file, Target: m.target}, m.startErr
}

func (m *memoryShop) Describe(run *history.Run)   { run.Target = "memory" }
func (m *memoryShop) Processes() map[string]int   { return nil }
func (m *memoryShop) Ready(context.Context) error { return nil }

func (m *memoryShop) Schedule(scenario scenarios.Scenario) [][]scenarios.Fault {
	return chaos.ScheduleOwn(scenario)
}

func (m *memoryShop) Inject(context.Context, scenarios.Fault) (chaos.Injection, error) {
	m.called("inject")
	return chaos.Injection{Heal: func(context.Context) error {
		m.called("heal")
		return nil
	}}, nil
}

func (m *memoryShop) Check(context.Context) (string, error) {
	m.called("check")
	return m.doubt, m.checkErr
}

func (*memoryShop) Close() {}

func (m *memoryShop) Stop(context.Context) error {
	m.called("stop")
	m.target.Close()
	return nil
}
