package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"seckillctl/internal/platform/testenv"
)

var buildTinyShop = sync.OnceValues(func() (string, error) {
	path := filepath.Join(binDir, "tinyshop")
	command := exec.Command("go", "build", "-o", path, "./internal/tinyshop")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

const (
	tinyRedisEnv = `SHOP_REDIS: "${SECKILL_CACHE_HOST}:${SECKILL_CACHE_PORT}", SHOP_PASSWORD: "${SECKILL_CACHE_PASSWORD}"`
	tinyListen   = `SHOP_LISTEN: "127.0.0.1:${SECKILL_API_PORT}"`
	tinyWorker   = `is: worker, run: ./tinyshop, ready: {log: consumer started}, env: {SHOP_ROLE: worker, ` +
		tinyRedisEnv + `}`
)

var (
	tinyParts = yamlKeys{
		"cache": "{is: redis, start: true}",
		"api":   "{is: server, run: ./tinyshop, env: {" + tinyListen + ", " + tinyRedisEnv + "}}",
	}
	tinyTarget = yamlKeys{
		"url":   "http://127.0.0.1:${SECKILL_API_PORT}",
		"sale":  "{stock: 2000}",
		"setup": `curl -fsS --noproxy '*' "$SECKILL_API_URL/open?stock=$SECKILL_STOCK"`,
		"buy": `{request: {path: "/buy?user={{user}}"}, ` +
			`outcomes: [{is: won, status: 201}, {is: duplicate, status: 409}, {is: sold_out, status: 410}]}`,
		"audit": `{orders: {http: /orders}, stock: {cache: {redis: "${SECKILL_CACHE_URL}", command: [GET, stock]}}}`,
	}
	tinyScenario = yamlKeys{
		"crowd": "{users: 2000}", "load": "[{qps: 100, for: 3s}]", "client": "{connections: 16, timeout: 10s}",
		"settle": "{quiet: 500ms}", "thresholds": "{min_rate: 0%}",
	}
)

// newTinyShop is a user with the program ./tinyshop, a target.yaml that names its parts, and a sale.yaml.
func newTinyShop(t *testing.T, parts, target yamlKeys) *user {
	testenv.Program(t, "curl", "curl")
	u := userWithRedis(t)
	program, err := buildTinyShop()
	u.must(err)
	u.must(os.Symlink(program, u.path("tinyshop")))
	u.writeParts(parts, target)
	u.write("sale.yaml", tinyScenario.String())
	return u
}

func (u *user) writeParts(parts, target yamlKeys) {
	block := strings.TrimRight(strings.ReplaceAll("\n"+tinyParts.with(parts).String(), "\n", "\n  "), " \n")
	u.write("target.yaml", tinyTarget.with(yamlKeys{"parts": block}).with(target).String())
}

// onParts is a command line for the tiny shop. It is chaos if it has a fault.
func onParts(flags string) []string {
	command := "run"
	if strings.Contains(flags, "--fault") {
		command = "chaos"
	}
	return strings.Fields(command + " sale.yaml --target target.yaml " + flags)
}

// unusedAddress is one that nothing listens on.
func unusedAddress(t *testing.T) string {
	return "127.0.0.1:" + testenv.NewDaemon(t).Port()
}
