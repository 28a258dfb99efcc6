package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"seckillctl/e2e/internal/saleshop"
	"seckillctl/internal/platform/testenv"
)

// saleKind is one kind of sale in internal/saleshop, and the flaws that its rehearsal must catch.
type saleKind struct {
	name        string
	rules       saleshop.Options
	sale, crowd string // the keys of each, without braces
	buys        int
	asks        string // what a buy sends besides the buyer, the quantity and the key
	target      yamlKeys

	flaws map[saleshop.Flaw]violations
	sound func(*runReport) // what else the sound shop's report must show
}

// violations names the invariant that a flaw must violate, and then those that it may violate too.
type violations []string

const (
	saleRefusals = `{is: sold_out, status: 410}, {is: duplicate, status: 409}, {is: rejected, status: 403}`
	saleResult   = `capture: {order: {json: order}}, outcomes: [{is: won, status: 201}, {is: queued, status: 202}, ` +
		saleRefusals + `]`
	saleSetup = `curl -fsS --noproxy '*' "$SHOP_URL/open" -d "stock=$SECKILL_STOCK" ` +
		`--data-urlencode "items=$SECKILL_ITEMS" --data-urlencode "seats=$SECKILL_SEATS"`
)

func (k saleKind) hasItems() bool { return strings.Contains(k.sale, "items:") }

// item is what follows a stock probe's path or key.
func (k saleKind) item() string {
	if k.hasItems() {
		return "{{item}}"
	}
	return ""
}

func (k saleKind) targetFile() yamlKeys {
	file, key := yamlKeys{}, "{{request_id}}"
	if k.rules.Links {
		file["prepare"], key = `{request: {path: /link}, capture: {link: {json: $}}}`, "{{link}}"
	}
	if k.rules.Queues {
		file["poll"] = `{every: 20ms, request: {path: "/result?key=` + key + `"}, ` + saleResult + `}`
	}
	return file.with(yamlKeys{
		"url": "${SHOP_URL}", "ready": "{path: /health}",
		"sale": "{" + k.sale + "}", "setup": saleSetup, "users": "{from: 1, count: 2000}",
		"buy": `{request: {method: POST, path: "/buy?user={{user}}&quantity={{quantity}}&key=` + key + k.asks + `"}, ` +
			saleResult + `}`,
		"pay": `{request: {method: POST, path: "/pay?order={{order}}"}, outcomes: [{is: paid, status: 200}, ` +
			`{is: sold_out, status: 410}, {is: rejected, status: 403}]}`,
		"cancel": `{request: {method: POST, path: "/cancel?order={{order}}"}, outcomes: [{is: cancelled, status: 200}, ` +
			`{is: rejected, status: 403}]}`,
		"audit": `{orders: {http: /orders}, stock: {shop: {http: "/stock?item=` + k.item() + `"}}}`,
	}).with(k.target)
}

func (k saleKind) scenarioFile() yamlKeys {
	return shopScenario.with(yamlKeys{
		"crowd": "{" + k.crowd + "}", "load": fmt.Sprintf("[{burst: %d}]", k.buys), "settle": "{quiet: 500ms}",
	})
}

// open starts the shop with a flaw, or sound with "", and writes target.yaml and sale.yaml.
func (k saleKind) open(t *testing.T, flaw saleshop.Flaw) *user {
	testenv.Program(t, "curl", "curl")
	k.rules.Flaw = flaw
	shop := httptest.NewServer(saleshop.New(k.rules))
	t.Cleanup(shop.Close)
	u := newUser(t)
	u.env = []string{"SHOP_URL=" + shop.URL}
	u.write("target.yaml", k.targetFile().String())
	u.write("sale.yaml", k.scenarioFile().String())
	return u
}

func onSale(command string, flags ...string) []string {
	return append([]string{command, "sale.yaml", "--target", "target.yaml"}, flags...)
}

// runTwins rehearses the sound shop and each flawed one.
func (k saleKind) runTwins(t *testing.T) {
	t.Run(k.name+"/sound", func(t *testing.T) {
		t.Parallel()
		u := k.open(t, "")
		r := u.run(exitPass, onSale("run")...).result()
		for _, want := range k.flaws {
			r.wantTested(want[0])
		}
		if k.sound != nil {
			k.sound(r)
		}
		u.wantSameOnRecheck(r)
	})
	for flaw, want := range k.flaws {
		t.Run(k.name+"/"+string(flaw), func(t *testing.T) {
			t.Parallel()
			u := k.open(t, flaw)
			u.wantSameOnRecheck(u.run(exitFail, onSale("run")...).result().wantOnly(want))
		})
	}
}

func (r *runReport) wantTested(id string) *runReport {
	r.t.Helper()
	got := r.Invariants[r.invariant(id)]
	return r.want(got.Status == "held" && *got.Exercised, id+" to be tested and to hold", got)
}

func (r *runReport) wantOnly(want violations) *runReport {
	r.t.Helper()
	for _, got := range r.Invariants {
		r.want(got.Status != "violated" || slices.Contains(want, got.ID), []any{"no violation but", want}, got)
	}
	return r.wantCase(want[0])
}

func (u *user) wantSameOnRecheck(r *runReport) {
	u.Helper()
	again := u.runJSON(exitFor[r.Verdict], "report", "--recheck").result()
	before, err := json.Marshal([]any{r.Invariants, r.Stock, r.Orders})
	u.must(err)
	after, err := json.Marshal([]any{again.Invariants, again.Stock, again.Orders})
	u.must(err)
	if string(before) != string(after) {
		u.Errorf("the run gave\n%s\nand its recheck\n%s", before, after)
	}
}

var buildSaleShop = sync.OnceValues(func() (string, error) {
	path := filepath.Join(binDir, "saleshop")
	command := exec.Command("go", "build", "-o", path, "./internal/saleshop/serve")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// install writes a target file in which the shop is a part that keeps its state in Redis.
func (k saleKind) install(t *testing.T, flaw saleshop.Flaw) *user {
	testenv.Program(t, "curl", "curl")
	testenv.Program(t, "redis-cli", "redis-tools")
	u := userWithRedis(t)
	program, err := buildSaleShop()
	u.must(err)
	k.rules.Flaw = flaw
	options, err := json.Marshal(k.rules)
	u.must(err)
	api := fmt.Sprintf(`{is: server, run: %s, env: {%s, %s, SHOP_OPTIONS: '%s'}}`, program, tinyListen, tinyRedisEnv, options)
	u.writeParts(yamlKeys{"api": api}, k.targetFile().with(yamlKeys{
		"url": tinyTarget["url"], "setup": strings.Replace(saleSetup, "SHOP_URL", "SECKILL_API_URL", 1),
		"audit": `{orders: {run: 'redis-cli -p $SECKILL_CACHE_PORT GET sale', json: Orders}, ` +
			`stock: {cache: {redis: "${SECKILL_CACHE_URL}", command: [GET, "stock:` + k.item() + `"]}}}`,
	}))
	u.write("sale.yaml", k.scenarioFile().String())
	return u
}

func twinName(flaw saleshop.Flaw) string { return cmp.Or(string(flaw), "sound") }
