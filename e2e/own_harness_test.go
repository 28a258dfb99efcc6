package e2e

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/redis/go-redis/v9"

	"seckillctl/e2e/internal/shop"
	"seckillctl/internal/platform/testenv"
)

// yamlKeys is a YAML file by its top-level keys, so that a test states only those that it changes. "" drops a key.
type yamlKeys map[string]string

func (k yamlKeys) with(changes yamlKeys) yamlKeys {
	merged := maps.Clone(k)
	maps.Copy(merged, changes)
	return merged
}

func (k yamlKeys) String() string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(k)) {
		if k[key] != "" {
			fmt.Fprintf(&text, "%s: %s\n", key, k[key])
		}
	}
	return text.String()
}

const (
	shopBearer = `headers: {authorization: "Bearer {{token}}"}`
	shopAdmin  = `headers: {authorization: "Bearer ${SHOP_ADMIN_TOKEN}"}`
	shopOrders = `orders: {db: "${SHOP_DB}", sql: "SELECT id AS order_id, user_id, ` +
		`CASE status WHEN 0 THEN 'unpaid' WHEN 1 THEN 'paid' ELSE 'cancelled' END AS state FROM orders"}`
	shopLedger  = `ledger: {db: "${SHOP_DB}", sql: SELECT stock FROM sales}`
	shopStock   = `stock: {` + shopLedger + `, cache: {http: /admin/cache, json: stock, ` + shopAdmin + `}}`
	shopBacklog = `backlog: {http: /admin/queue, json: depth, ` + shopAdmin + `}`
)

var shopTarget = yamlKeys{
	"url":   "${SHOP_URL}",
	"ready": "{path: /health}",
	"login": `{request: {path: /api/login, json: {account: "{{user}}", password: "${SHOP_PASSWORD}"}}, ` +
		`capture: {token: {json: data.token}}}`,
	"buy": `{request: {method: POST, path: /api/sales/7/orders, ` + shopBearer + `}, ` +
		`capture: {order: {json: data.id}}, outcomes: [` +
		`{is: won, status: 201}, {is: sold_out, contains: sold_out}, {is: duplicate, contains: already_bought}]}`,
	"pay": `{request: {method: POST, path: "/api/orders/{{order}}/pay", ` + shopBearer + `}, ` +
		`outcomes: [{is: paid, status: 200}]}`,
	"cancel": `{request: {method: POST, path: "/api/orders/{{order}}/cancel", ` + shopBearer + `}, ` +
		`outcomes: [{is: cancelled, status: 200}]}`,
	"audit": "{" + shopOrders + ", " + shopStock + ", " + shopBacklog + "}",
}

// shopScenario has 40 buyers ask once each, and judges no speed.
var shopScenario = yamlKeys{
	"crowd":      "{users: 40}",
	"load":       "[{qps: 200, for: 200ms}]",
	"client":     "{connections: 8, timeout: 30s}",
	"settle":     "{quiet: 1s}",
	"thresholds": "{min_rate: 0%}",
}

// shopkeeper is a user with a service of their own, a target.yaml for it and a sale.yaml to rehearse.
type shopkeeper struct {
	*user
	shop *shop.Shop
	file string // the target file
}

func newShopkeeper(t *testing.T, options shop.Options) *shopkeeper {
	options.Stock = cmp.Or(options.Stock, 20)
	k := &shopkeeper{user: newUser(t), shop: shop.Start(t, options), file: "target.yaml"}
	k.env = []string{
		"SHOP_URL=" + k.shop.URL, "SHOP_DB=" + k.shop.LedgerURL,
		"SHOP_PASSWORD=" + shop.Password, "SHOP_ADMIN_TOKEN=" + shop.AdminToken,
		"no_proxy=127.0.0.1", // for curl
	}
	return k.target(nil).scenario(nil)
}

func (k *shopkeeper) target(changes yamlKeys) *shopkeeper {
	sale := yamlKeys{"sale": fmt.Sprintf("{stock: %d}", k.shop.Stock)}
	k.write("target.yaml", shopTarget.with(sale).with(changes).String())
	return k
}

func (k *shopkeeper) scenario(changes yamlKeys) *shopkeeper {
	k.write("sale.yaml", shopScenario.with(changes).String())
	return k
}

// example uses a target file of the examples, where it lies.
func (k *shopkeeper) example(name string) *shopkeeper {
	testenv.Program(k.T, "curl", "curl")
	k.file = examplePath(k.T, name, "target.yaml")
	return k
}

func examplePath(t *testing.T, names ...string) string {
	path, err := filepath.Abs(filepath.Join("..", "examples", filepath.Join(names...)))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func (k *shopkeeper) rehearse(exit int, flags ...string) *invocation {
	k.Helper()
	return k.run(exit, append([]string{"run", "sale.yaml", "--target", k.file}, flags...)...)
}

// wantViolated expects these invariants to be violated, and no other to be violated or unknown.
func (k *shopkeeper) wantViolated(ids ...string) {
	k.Helper()
	var got []string
	for _, invariant := range k.report().Invariants {
		switch invariant.Status {
		case "violated":
			got = append(got, invariant.ID)
		case "unknown":
			k.Errorf("%s is unknown: %s", invariant.ID, invariant.Note)
		}
	}
	if !slices.Equal(got, ids) {
		k.Errorf("violated: %v, want %v", got, ids)
	}
}

func (k *shopkeeper) wantNoLoad() {
	k.Helper()
	if buys := k.shop.Count("buys"); buys != 0 {
		k.Errorf("the shop got %d buys, want none", buys)
	}
}

// runFiles reads every file under runs/, decompressed.
func (k *shopkeeper) runFiles() map[string]string {
	k.Helper()
	decoder, err := zstd.NewReader(nil)
	k.must(err)
	defer decoder.Close()
	files := map[string]string{}
	k.must(filepath.WalkDir(k.path("runs"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if err == nil && filepath.Ext(path) == ".zst" {
			content, err = decoder.DecodeAll(content, nil)
		}
		files[path] = string(content)
		return err
	}))
	return files
}

// newLinkShopkeeper has the service that examples/one-time-link describes.
func newLinkShopkeeper(t *testing.T, options shop.Options) *shopkeeper {
	options.Redis, options.StoreEvery = startShopRedis(t), 5*time.Millisecond
	k := newShopkeeper(t, options).example("one-time-link")
	k.env = append(k.env, "SHOP_REDIS=redis://"+options.Redis.Options().Addr)
	return k
}

func startShopRedis(t *testing.T) *redis.Client {
	u, program := newUser(t), testenv.Program(t, "redis-server", "redis-server")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	u.must(err)
	address := listener.Addr().(*net.TCPAddr)
	u.must(listener.Close())

	var log output
	server := exec.Command(program, "--bind", "127.0.0.1", "--port", fmt.Sprint(address.Port),
		"--save", "", "--dir", u.dir)
	server.Stdout = &log
	u.must(server.Start())
	client := redis.NewClient(&redis.Options{Addr: address.String()})
	t.Cleanup(func() {
		_ = client.Close()
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	u.eventually(func() string { return "Redis:\n" + log.String() },
		func() bool { return strings.Contains(log.String(), "Ready to accept") })
	return client
}
