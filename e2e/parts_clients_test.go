package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
	"seckillctl/internal/platform/testenv"
)

// The programs in testdata/clients run as workers beside a shop that needs none of their stores, and log each call.

const clientLag = 200 * time.Millisecond

type clientCall struct {
	took   time.Duration
	ok     bool
	detail string // for Redis, the port of the node that answered
}

type clientCalls []clientCall

func newClientKeeper(t *testing.T) *shopkeeper {
	k := newShopkeeper(t, shop.Options{Stock: 1000})
	k.must(os.CopyFS(k.dir, os.DirFS("testdata/clients")))
	return k
}

func (k *shopkeeper) clientPart(run, env string) string {
	return fmt.Sprintf("{is: worker, run: %q, env: {LOGS: %q, %s}, ready: {log: every client works}}", run, k.dir, env)
}

// rehearseClients expects the sale to pass, and every fault to land.
func (k *shopkeeper) rehearseClients(parts yamlKeys, length time.Duration, faults ...string) {
	k.Helper()
	k.target(yamlKeys{"parts": strings.ReplaceAll("\n"+parts.String(), "\n", "\n  ")})
	k.scenario(yamlKeys{
		"crowd": "{users: 1000}", "load": fmt.Sprintf("[{qps: 20, for: %s}]", length),
		"faults": "[" + strings.Join(faults, ", ") + "]",
	})
	report := k.run(exitPass, "chaos", "sale.yaml", "--target", k.file).result().wantLanded()
	report.want(len(report.Faults) == len(faults), faults, report.Faults)
}

func (k *shopkeeper) callsOf(client string) (calls clientCalls) {
	k.Helper()
	for line := range strings.Lines(k.read(client + ".log")) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		milliseconds, err := strconv.Atoi(words[0])
		k.must(err)
		calls = append(calls, clientCall{time.Duration(milliseconds) * time.Millisecond, words[1] == "ok", words[2]})
	}
	return calls
}

func (calls clientCalls) where(holds func(clientCall) bool) clientCalls {
	return slices.DeleteFunc(slices.Clone(calls), func(call clientCall) bool { return !holds(call) })
}

func (calls clientCalls) failed() clientCalls {
	return calls.where(func(call clientCall) bool { return !call.ok })
}

// feltLag wants three slow calls in a row, since a busy machine can delay one.
func (calls clientCalls) feltLag() bool {
	inARow := 0
	for _, call := range calls {
		if inARow++; !call.ok || call.took < clientLag {
			inARow = 0
		}
		if inARow == 3 {
			return true
		}
	}
	return false
}

// atPromotedNode returns the calls that a node answered which was no master in the first round of the three keys.
func (calls clientCalls) atPromotedNode() clientCalls {
	return calls.where(func(call clientCall) bool {
		sameNode := func(first clientCall) bool { return first.detail == call.detail }
		return call.ok && !slices.ContainsFunc(calls[:3], sameNode)
	})
}

func TestRedisClientsStayBehindTheProxyThroughAFailover(t *testing.T) {
	t.Parallel()
	python := testenv.Python(t, "redis")
	testenv.Program(t, "redis-server", "redis-server")
	goRedis := filepath.Join(t.TempDir(), "goredis")
	compile := exec.Command("go", "build", "-o", goRedis, "./testdata/clients/goredis")
	compile.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	const addresses = `REDIS_ADDRESSES: "${SECKILL_CACHE_ADDRESSES}"`
	for topology, c := range map[string]struct{ clients, env string }{
		"sentinel": {"redis_sentinel redis_plain", addresses + `, REDIS_MASTER: "${SECKILL_CACHE_MASTER}", ` +
			`REDIS_HOST: "${SECKILL_CACHE_HOST}", REDIS_PORT: "${SECKILL_CACHE_PORT}"`},
		"cluster": {"redis_cluster", addresses},
	} {
		t.Run(topology, func(t *testing.T) {
			t.Parallel()
			k := newClientKeeper(t)
			k.rehearseClients(yamlKeys{
				"cache":  "{is: redis, start: " + topology + "}",
				"python": k.clientPart(python+" clients.py "+c.clients, c.env),
				"go":     k.clientPart(goRedis, c.env),
			}, 15*time.Second,
				"{kind: redis-master-kill, at: 1s}",
				fmt.Sprintf("{kind: redis-latency, at: 9s, for: 5s, lag: %s}", clientLag))
			for client := range strings.FieldsSeq(c.clients + " goredis") {
				if calls := k.callsOf(client); !calls.atPromotedNode().feltLag() {
					t.Errorf("%s did not reach the new master through the proxy: %v", client, calls)
				}
			}
		})
	}
}

func javaWithClients(t *testing.T) string {
	testenv.Program(t, "javac", "default-jdk-headless") // a source file needs the compiler
	var jars []string
	for jar, pkg := range map[string]string{
		"mariadb-java-client": "libmariadb-java", "postgresql": "libpostgresql-jdbc-java",
		"amqp-client": "librabbitmq-client-java", "slf4j-api": "libslf4j-java", "slf4j-nop": "libslf4j-java",
	} {
		path := "/usr/share/java/" + jar + ".jar"
		if _, err := os.Stat(path); err != nil {
			testenv.Missing(t, path, pkg)
		}
		jars = append(jars, path)
	}
	return "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -cp " + strings.Join(jars, ":")
}

func TestSQLAndQueueClientsWorkThroughTheProxy(t *testing.T) {
	t.Parallel()
	python, java := testenv.Python(t, "redis", "pymysql", "psycopg2", "pika"), javaWithClients(t)
	userWithDatabase(t, "mysql") // these only check that the servers are installed
	userWithDatabase(t, "postgres")
	testenv.Program(t, "rabbitmq-server", "rabbitmq-server")
	const (
		account   = `start: true, database: shop, user: shop, password: "${DB_PASSWORD}", init: calls.sql}`
		env       = `MYSQL_PORT: "${SECKILL_MY_PORT}", POSTGRES_PORT: "${SECKILL_PG_PORT}", AMQP_URL: "${SECKILL_MQ_URL}"`
		redis     = `, REDIS_HOST: "${SECKILL_CACHE_HOST}", REDIS_PORT: "${SECKILL_CACHE_PORT}"`
		pythonSQL = "pymysql-transaction pymysql-autocommit psycopg2-transaction psycopg2-autocommit"
		javaSQL   = "mariadb-transaction mariadb-autocommit postgresql-transaction postgresql-autocommit"
	)
	k := newClientKeeper(t)
	k.env = append(k.env, "DB_PASSWORD=password-of-the-clients")
	k.rehearseClients(yamlKeys{
		"my": "{is: mysql, " + account, "pg": "{is: postgres, " + account,
		"mq": "{is: rabbitmq, start: true}", "cache": "{is: redis, start: true}",
		"python": k.clientPart(python+" clients.py redis_plain pika "+pythonSQL, env+redis),
		"java":   k.clientPart(java+" Clients.java amqp "+javaSQL, env),
	}, 7*time.Second,
		"{kind: db-reply-drop, part: my, at: 1s, for: 3s}", "{kind: db-reply-drop, part: pg, at: 1s, for: 3s}",
		fmt.Sprintf("{kind: latency, part: mq, at: 1s, for: 4s, lag: %s}", clientLag),
		fmt.Sprintf("{kind: redis-latency, at: 1s, for: 4s, lag: %s}", clientLag))

	for _, client := range []string{"redis_plain", "pika", "amqp"} {
		if calls := k.callsOf(client); !calls.feltLag() || len(calls.failed()) > 0 {
			t.Errorf("%s must be slowed, and never fail: %v", client, calls)
		}
	}
	for client := range strings.FieldsSeq(pythonSQL + " " + javaSQL) {
		calls := k.callsOf(client)
		lost := calls.where(func(call clientCall) bool { return strings.Contains(call.detail, "step=commit stored=1") })
		if len(lost) == 0 || len(lost) != len(calls.failed()) || !calls[len(calls)-1].ok {
			t.Errorf("%s must lose only the reply to a commit that took effect, and then work again: %v", client, calls)
		}
	}
}
