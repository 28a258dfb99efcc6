package e2e

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/reports"
)

// huntShop is one way to set up testdata/huntshop.
type huntShop struct {
	db, queue  string // queue is "", stream, nats or rabbitmq
	flaw       string
	env        string // more variables, each with a comma after it
	pays       bool   // its target file has pay and cancel
	twoServers bool

	target yamlKeys // changes to its target file
}

func (s huntShop) String() string {
	return strings.Join(strings.Fields(cmp.Or(s.flaw, "sound")+" "+s.db+" "+s.queue), "-")
}

func (s huntShop) install(t *testing.T) *user {
	testenv.Program(t, "curl", "curl")
	python := testenv.Python(t, "redis", "pymysql", "psycopg2", "pika")
	u := userWithDatabase(t, s.db)
	u.must(os.CopyFS(u.dir, os.DirFS("testdata/huntshop")))
	u.writeHuntTarget(s, python)
	return u
}

func (u *user) writeHuntTarget(s huntShop, python string) {
	env := s.env + `FLAW: "` + s.flaw + `", `
	parts := yamlKeys{"db": "{is: " + s.db + ", start: true, init: schema.sql}"}
	stock, backlog := `ledger: {db: "${SECKILL_DB_URL}", sql: SELECT units FROM stock}`, ""
	role := func(name, keys, more string) {
		parts[name] = fmt.Sprintf(`{run: %s shop.py %s, %s, env: {%s DB: "${SECKILL_DB_URL}", %s}}`, python, name, keys, env, more)
	}
	const worker = "is: worker, ready: {log: started}"
	if s.queue != "" {
		parts["cache"], env = "{is: redis, start: true}", env+`CACHE: "${SECKILL_CACHE_URL}",`
		stock += `, cache: {redis: "${SECKILL_CACHE_URL}", command: [GET, stock]}`
	}
	switch s.queue {
	case "":
	case "stream":
		backlog = `, backlog: {redis: "${SECKILL_CACHE_URL}", stream: orders, group: shop}`
		role("writer", worker, "QUEUE: stream")
	default:
		parts["mq"] = "{is: " + s.queue + ", start: true}"
		role("relay", worker, `QUEUE: "${SECKILL_MQ_URL}"`)
		role("writer", worker, `QUEUE: "${SECKILL_MQ_URL}"`)
	}
	role("api", "is: server", `PORT: "${SECKILL_API_PORT}", QUEUE: "`+s.queue+`"`)
	target := yamlKeys{
		"sale":  "{stock: 100}",
		"setup": `curl -fsS --noproxy '*' "$SECKILL_API_URL/open?v=$SECKILL_STOCK"`,
		"buy": `{request: {path: "/buy?v={{user}}"}, capture: {order: {json: order}}, ` +
			`outcomes: [{is: won, status: 201}, {is: duplicate, status: 409}, {is: sold_out, status: 410}]}`,
		"audit": `{orders: {db: "${SECKILL_DB_URL}", sql: "SELECT id AS order_id, user_id, state FROM orders"}, ` +
			"stock: {" + stock + "}" + backlog + "}",
	}
	if s.twoServers {
		parts["api2"] = strings.Replace(parts["api"], "SECKILL_API_PORT", "SECKILL_API2_PORT", 1)
		target["url"] = `["http://127.0.0.1:${SECKILL_API_PORT}", "http://127.0.0.1:${SECKILL_API2_PORT}"]`
	}
	if s.pays {
		target["pay"] = `{request: {path: "/pay?v={{order}}"}, outcomes: [{is: paid, status: 200}, {is: rejected, status: 409}]}`
		target["cancel"] = `{request: {path: "/cancel?v={{order}}"}, ` +
			`outcomes: [{is: cancelled, status: 200}, {is: rejected, status: 409}]}`
	}
	u.writeParts(yamlKeys{"cache": ""}.with(parts), target.with(s.target))
}

// hunt returns what was stored in hunt.json.
func (u *user) hunt(exit int, flags string) *reports.Hunt {
	u.Helper()
	u.run(exit, strings.Fields("hunt --target target.yaml "+flags)...)
	found, err := reports.OpenHunt(u.path("runs/latest"))
	u.must(err)
	return found
}

// flawCase is a flawed shop, and the call that its one finding must include.
type flawCase struct {
	huntShop
	from, command string
}

var flawCases = []flawCase{
	{huntShop{db: "mysql", queue: "stream", flaw: "early-acknowledgement"}, "writer", "XACK"},
	{huntShop{db: "postgres", queue: "rabbitmq", flaw: "early-acknowledgement"}, "writer", "basic.ack"},
	{huntShop{db: "postgres", queue: "stream", flaw: "two-writes"}, "api", "EVALSHA"},
	{huntShop{db: "mysql", flaw: "retry"}, "api", "COMMIT"},
	{huntShop{db: "mysql", queue: "nats", flaw: "redelivery"}, "writer", "COMMIT"},
	{huntShop{db: "postgres", flaw: "doubt-as-refusal"}, "api", "COMMIT"},
	{huntShop{db: "postgres", flaw: "check-then-update"}, "api", "SELECT"},
	// The INSERT takes gap locks on the rows that setup has deleted, which must not hold up the rival.
	{huntShop{db: "mysql", flaw: "check-then-update", env: "INSERTS_FIRST: yes,"}, "api", "SELECT"},
	{huntShop{db: "mysql", flaw: "check-then-insert"}, "api", "SELECT"},
	{huntShop{db: "postgres", flaw: "state-race", pays: true}, "api", "SELECT"},
	{huntShop{db: "mysql", flaw: "exits"}, "api", "COMMIT"},
	{huntShop{db: "mysql", flaw: "hidden-error", pays: true}, "api", "COMMIT"},
	earlyUnlock, lostUpdate,
}

var lostUpdate = flawCase{huntShop{db: "postgres", flaw: "lost-update", pays: true}, "api", "SELECT"}

var earlyUnlock = flawCase{huntShop{db: "mysql", flaw: "early-unlock", env: "MUTEX: yes,"}, "api", "COMMIT"}

// soundShops are the flawed ones after their repair.
var soundShops = []huntShop{
	{db: "postgres", pays: true, env: "CHATTY: yes,", twoServers: true},
	{db: "mysql", env: "CHATTY: yes, MUTEX: yes,"},
	{db: "mysql", queue: "stream", env: "CHATTY: yes, SOLD_OUT_FLAG: yes,"},
	{db: "mysql", queue: "nats", env: "CHATTY: yes,"},
	{db: "postgres", queue: "rabbitmq", env: "CHATTY: yes,"},
}

// shortWait suits these shops, which recover within a second or never.
const shortWait = "--settle 3s"

func (c flawCase) wantFound(t *testing.T) (*user, *reports.Hunt) {
	u := c.install(t)
	h := u.hunt(exitFail, shortWait)
	if len(h.Findings) != 1 || h.Trials.Run != h.Trials.Planned {
		t.Fatalf("want one finding after all trials, got %v: %+v", h.Reasons, h.Findings)
	}
	f := h.Findings[0]
	isRight := slices.ContainsFunc(f.Calls, func(id int) bool {
		return h.Calls[id-1].From == c.from && h.Calls[id-1].Command == c.command
	})
	if !isRight || string(f.Flaw) != c.flaw || f.Reproduced != 3 {
		t.Errorf("want %s at %s of %s, 3 times; got %+v\nin %+v", c.flaw, c.command, c.from, f, h.Calls)
	}
	t.Logf("%d calls, %d trials, %.0f s: %s", len(h.Calls), h.Trials.Run, h.Seconds, f.Explanation)
	return u, h
}

func (s huntShop) wantPass(t *testing.T) {
	h := s.install(t).hunt(exitPass, "")
	for _, c := range h.Calls {
		if strings.Contains(c.Statement+c.Within, "heartbeats") || strings.Contains(c.Statement, "alive") {
			t.Errorf("background traffic was taken for the purchase's: %+v", c)
		}
	}
	t.Logf("%d calls, %d trials, %.0f s", len(h.Calls), h.Trials.Run, h.Seconds)
}
