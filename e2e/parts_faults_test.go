package e2e

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/chaos"
	"seckillctl/internal/platform/testenv"
)

// shopStores are the stores of testdata/faultshop. The zero value is the lightest: one Redis as the cache, another as
// the queue, and SQLite.
type shopStores struct {
	topology        string // of the cache
	rabbitMQ, mySQL bool
}

var (
	withSentinel = shopStores{topology: "sentinel"}
	withCluster  = shopStores{topology: "cluster"}
	withMySQL    = shopStores{mySQL: true}
	withRabbitMQ = shopStores{rabbitMQ: true}
)

// faultCase is a fault that the shop survives, and a flaw with which it does not.
type faultCase struct {
	kind, part  string
	length, lag time.Duration
	stores      shopStores
	flaw        string // the shop's FLAW
	breaks      string // an invariant, or else errorsAfterFault or writerExits
}

const (
	errorsAfterFault = "error_rate_outside_faults"
	writerExits      = "the writer exits"

	// The shop's timeout is 1.5 s, and its lease 2 s.
	brief, pastTimeout, pastLease = time.Second, 2500 * time.Millisecond, 3500 * time.Millisecond
)

var faultCases = []faultCase{
	{"redis-master-kill", "cache", brief, time.Second, withSentinel, "trusts-master", "counts-reconcile"},
	{"redis-master-pause", "cache", brief, 0, withSentinel, "trusts-master", "counts-reconcile"},
	{"redis-replica-kill", "cache", pastTimeout, 0, withSentinel, "refuses-after-error", "no-phantom-order"},
	{"redis-shard-loss", "cache", brief, 0, withCluster, "sells-without-cache", "counts-reconcile"},
	{"redis-wipe", "cache", brief, 0, shopStores{}, "refills-in-full", "counts-reconcile"},
	{"redis-reply-drop", "cache", brief, 0, shopStores{}, "retry-deducts-again", "counts-reconcile"},
	{"redis-latency", "cache", pastTimeout, pastTimeout, shopStores{}, "retry-deducts-again", "counts-reconcile"},
	{"redis-script-flush", "cache", 0, 0, shopStores{}, "loads-script-once", errorsAfterFault},
	{"queue-kill", "mq", brief, 0, shopStores{}, "ignores-publish-errors", "no-lost-order"},
	{"queue-kill", "mq", brief, 0, withRabbitMQ, "transient-queue", "no-lost-order"},
	{"queue-pause", "mq", pastTimeout, 0, shopStores{}, "refunds-after-timeout", "counts-reconcile"},
	{"queue-ack-drop", "mq", brief, 0, shopStores{}, "not-idempotent", "counts-reconcile"},
	{"queue-ack-drop", "mq", brief, 0, withRabbitMQ, "not-idempotent", "counts-reconcile"},
	{"server-kill", "api", brief, 0, shopStores{}, "buffers-wins", "no-lost-order"},
	{"server-pause", "api", pastLease, 0, shopStores{}, "lease-ends", "counts-reconcile"},
	{"worker-kill", "writer", brief, 0, shopStores{}, "acknowledges-first", "no-lost-order"},
	{"db-latency", "db", pastTimeout, pastTimeout, withMySQL, "no-transaction", "counts-reconcile"},
	{"db-reply-drop", "db", brief, 0, withMySQL, "not-idempotent", "counts-reconcile"},
	{"db-kill", "db", brief, 0, withMySQL, "acknowledges-first", "no-lost-order"},
	{"kill", "mq", brief, 0, shopStores{}, "never-reconnects", writerExits},
	{"pause", "api", pastLease, 0, shopStores{}, "lease-ends", "counts-reconcile"},
	{"latency", "api", pastTimeout, pastTimeout, shopStores{}, "retry-deducts-again", "counts-reconcile"},
	{"reply-drop", "mq", brief, 0, shopStores{}, "refuses-after-error", "no-phantom-order"},
	{"partition", "cache", pastTimeout, 0, shopStores{}, "retry-deducts-again", "counts-reconcile"},
}

func (c faultCase) String() string {
	if c.stores.rabbitMQ {
		return c.kind + "-rabbitmq"
	}
	return c.kind
}

// quickFaultCases leaves RabbitMQ, which is slow to start, to the soak.
func quickFaultCases() []faultCase {
	return slices.DeleteFunc(slices.Clone(faultCases), func(c faultCase) bool { return c.stores.rabbitMQ })
}

// userWithPython has the stores' programs and their Python clients.
func userWithPython(t *testing.T, stores shopStores) *user {
	u := userWithRedis(t)
	u.env = append(u.env, "PYTHONDONTWRITEBYTECODE=1")
	testenv.Python(t, "redis")
	if stores.mySQL {
		testenv.Program(t, "mariadbd", "mariadb-server-core")
		testenv.Python(t, "pymysql")
	}
	if stores.rabbitMQ {
		testenv.Program(t, "rabbitmq-server", "rabbitmq-server")
		testenv.Python(t, "pika")
	}
	return u
}

const faultShopTarget = `
url: http://127.0.0.1:${SECKILL_API_PORT}
sale: {stock: 5000}
users: {from: 1, count: 5000, late: 3}
parts:
  cache: {is: redis, start: <topology>}
  mq: {is: <broker>, start: true}
  <db part>
  writer:
    is: worker
    run: <python> <shop>/writer.py
    env: {<env>, DB_URL: "<db>", STOCK: "${SECKILL_STOCK}"}
    ready: {log: the sale is open}
  api: {is: server, run: <python> <shop>/api.py, env: {<env>, PORT: "${SECKILL_API_PORT}"}}
buy:
  request: {method: POST, path: "/buy/{{user}}"}
  capture: {order: {matches: "(.+)"}}
  outcomes:
    - {is: won, status: 201}
    - {is: sold_out, status: 410}
    - {is: throttled, status: 429}
    - {is: unknown, status: 500}
audit:
  orders: {db: "<db>", sql: "SELECT id AS order_id, user_id FROM orders"}
  stock:
    cache: {redis: "${SECKILL_CACHE_URL}", command: [GET, "{sale}:stock"]}
    db: {db: "<db>", sql: SELECT stock FROM sale}
  backlog: <backlog>
`

// userWithFaultShop has a target file for the shop. Without a flaw, the shop is sound.
func userWithFaultShop(t *testing.T, stores shopStores, flaw string) *user {
	u := userWithPython(t, stores)
	shop, err := filepath.Abs(filepath.Join("testdata", "faultshop"))
	u.must(err)
	topology := cmp.Or(stores.topology, "true")
	env := fmt.Sprintf(`FLAW: %q, CACHE_TOPOLOGY: %q, CACHE_ADDRESSES: "${SECKILL_CACHE_ADDRESSES}", `+
		`MQ_URL: "${SECKILL_MQ_URL}"`, flaw, topology)
	if stores.topology == "sentinel" {
		env += `, CACHE_MASTER: "${SECKILL_CACHE_MASTER}"`
	}
	broker, backlog := "redis", `{redis: "${SECKILL_MQ_URL}", stream: orders, group: writers}`
	if stores.rabbitMQ {
		broker, backlog = "rabbitmq", `{rabbitmq: "${SECKILL_MQ_URL}", queue: orders}`
	}
	dbPart, db := "", "sqlite:"+u.path("shop.db")
	if stores.mySQL {
		dbPart, db = "db: {is: mysql, start: true}", "${SECKILL_DB_URL}"
	}
	u.write("target.yaml", strings.NewReplacer(
		"<topology>", topology, "<broker>", broker, "<backlog>", backlog, "<db part>", dbPart, "<db>", db,
		"<python>", testenv.Python(t), "<shop>", shop, "<env>", env,
	).Replace(faultShopTarget))
	return u
}

// rehearseShop takes the faults as YAML. With a quiet of 0, the run settles as soon as the stores agree.
func (u *user) rehearseShop(exit int, load, quiet time.Duration, faults []string, flags ...string) *runReport {
	u.Helper()
	scenario := fmt.Sprintf("crowd: {users: 4000}\nload: [{qps: 40, for: %s}]\nfaults: [%s]\n"+
		"thresholds: {%s: 25%%, min_rate: 0%%}\n", load, strings.Join(faults, ", "), errorsAfterFault)
	if quiet > 0 {
		scenario += fmt.Sprintf("settle: {quiet: %s}\n", quiet)
	}
	u.write("scenario.yaml", scenario)
	return u.run(exit, append([]string{"run", "scenario.yaml", "--target", "target.yaml"}, flags...)...).result()
}

const (
	firstFault = 1500 * time.Millisecond
	afterFault = 3500 * time.Millisecond // for the shop to recover, and to show that it has
)

func (c faultCase) at(at time.Duration) string {
	fault := fmt.Sprintf("kind: %s, part: %s, at: %s", c.kind, c.part, at)
	if c.length > 0 {
		fault += ", for: " + c.length.String()
	}
	if c.lag > 0 {
		fault += ", lag: " + c.lag.String()
	}
	return "{" + fault + "}"
}

// wantSound expects a pass in which everything was checked.
func (r *runReport) wantSound() *runReport {
	r.t.Helper()
	for _, id := range []string{
		"no-oversell", "counts-reconcile", "no-lost-order", "no-phantom-order", "no-undersell",
	} {
		r.wantInvariant(id, "held")
	}
	return r
}

// surviveInTurn gives the sound shop the faults one after another. They must all have the same stores.
func surviveInTurn(t *testing.T, cases ...faultCase) {
	var faults, kinds []string
	at := firstFault
	for _, c := range cases {
		faults, kinds = append(faults, c.at(at)), append(kinds, c.kind)
		at += c.length + afterFault
	}
	userWithFaultShop(t, cases[0].stores, "").rehearseShop(exitPass, at, 0, faults).wantLanded(kinds...).wantSound()
}

func surviveStorm(t *testing.T, seed int) {
	u := userWithFaultShop(t, shopStores{topology: "sentinel", mySQL: true}, "")
	storm := []string{"{kind: storm, at: 1s, for: 12s}"}
	u.rehearseShop(exitPass, 20*time.Second, 0, storm, "--seed", fmt.Sprint(seed)).wantLanded().wantSound()
}

// load is the same with and without the fault. Only errors need time after the fault to show.
func (c faultCase) load() time.Duration {
	if c.breaks == errorsAfterFault {
		return firstFault + afterFault + time.Second
	}
	return firstFault + c.length + time.Second
}

func (c faultCase) catchFlaw(t *testing.T) {
	u := userWithFaultShop(t, c.stores, c.flaw)
	r := u.rehearseShop(exitFail, c.load(), 1500*time.Millisecond, []string{c.at(firstFault)}).wantLanded(c.kind)
	switch c.breaks {
	case errorsAfterFault:
		r.wantThreshold(errorsAfterFault, "missed")
	case writerExits:
		exited := len(r.Exits) == 1 && r.Exits[0].Part == "writer" && r.Exits[0].At >= r.Faults[0].At
		r.want(exited, writerExits, r.Exits)
	default:
		r.wantInvariant(c.breaks, "violated")
	}
}

func runInParallel(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

func TestPartsEveryFaultHasACase(t *testing.T) {
	for _, kind := range chaos.Kinds {
		if !slices.ContainsFunc(faultCases, func(c faultCase) bool { return c.kind == kind.Name }) {
			t.Errorf("no flaw shows what %s catches", kind.Name)
		}
	}
}

func TestPartsSoundServiceSurvivesFaults(t *testing.T) {
	t.Parallel()
	inTurn := map[shopStores][]faultCase{}
	for _, c := range quickFaultCases() {
		if c.stores.topology == "" {
			inTurn[c.stores] = append(inTurn[c.stores], c)
		}
	}
	// A failover takes no fixed time, so another fault could overlap it. The soak has the other failovers.
	runInParallel(t, faultCases[0].String(), func(t *testing.T) { surviveInTurn(t, faultCases[0]) })
	for _, cases := range inTurn {
		for some := range slices.Chunk(cases, 5) {
			runInParallel(t, fmt.Sprint(some), func(t *testing.T) { surviveInTurn(t, some...) })
		}
	}
	runInParallel(t, "storm", func(t *testing.T) { surviveStorm(t, 1) })
}

// This runs one case for each kind of damage. The soak has every case, and also runs each flaw without its fault.
func TestPartsEachKindOfDamageIsCaughtByAFault(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, c := range quickFaultCases() {
		if !seen[c.breaks] {
			seen[c.breaks] = true
			runInParallel(t, c.String(), c.catchFlaw)
		}
	}
}
