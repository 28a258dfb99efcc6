package doctor

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/testenv"
)

type testRedis struct {
	*testing.T
	address string
	client  *redis.Client
}

func startRedis(t *testing.T, options ...string) testRedis {
	address, client := testenv.Redis(t, options...)
	return testRedis{t, address, client}
}

func (r testRedis) do(command ...any) testRedis {
	r.Helper()
	must(r.T, r.client.Do(r.Context(), command...).Err())
	return r
}

func (r testRedis) examine() checked {
	r.Helper()
	return audited(r.T, "{stock: {cache: {redis: %q, command: [GET, left]}}}", r.address).
		hides(r.client.Options().Password)
}

func (r testRedis) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("waited a minute for %s", what)
		}
	}
}

func TestRedisStockKey(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	r.examine().want(Fail, "stock in cache", "found nothing").hides("expiry in")
	file := plainSale +
		fmt.Sprintf("setup: 'true'\naudit: {stock: {cache: {redis: %q, command: [GET, left]}}}", r.address)
	fixture{file: file}.examine(t).want(Warn, "stock in cache", "found nothing")

	r.do("SET", "left", 100).examine().want(OK, "stock in cache", "100").want(OK, "expiry in cache", "never")
	r.do("EXPIRE", "left", 200).examine().want(Fail, "expiry in cache", "left expires in")
	r.do("EXPIRE", "left", 1800).examine().want(Warn, "expiry in cache", "left expires in")
	r.do("EXPIRE", "left", 86400).examine().want(OK, "expiry in cache", "left expires in")

	v := audited(t,
		"{stock: {a: {redis: %[1]q, command: [GET, left]}}, backlog: {redis: %[1]q, command: [LLEN, queue]}}",
		r.address)
	v.want(OK, "memory of a", "").hides("of backlog", "in backlog")
}

func TestRedisStockOverSeveralKeys(t *testing.T) {
	t.Parallel()
	r := startRedis(t).do("MSET", "a", 60, "b", 50, "c", -10)
	examine := func() checked {
		return audited(t, "{stock: {cache: {redis: %q, sum: [[GET, a], [MGET, b, c]]}}}", r.address)
	}
	examine().want(OK, "stock in cache", "100").want(OK, "expiry in cache", "none of its 3 keys")
	r.do("EXPIRE", "a", 86400).do("EXPIRE", "c", 200)
	examine().want(Fail, "expiry in cache", "c expires in")
}

func TestRedisSettings(t *testing.T) {
	t.Parallel()
	r := startRedis(t).do("SET", "left", 100)
	r.examine().want(OK, "memory of cache", "no maxmemory").want(OK, "eviction of cache", "noeviction").
		want(Warn, "persistence of cache", "appendonly is off").want(Warn, "replicas of cache", "no replica")
	r.examine().want(OK, "memory of cache", "cannot see a container's memory limit")
	r.do("CONFIG", "SET", "maxmemory-policy", "allkeys-lru").examine().want(OK, "eviction of cache", "evicts nothing")
	r.do("CONFIG", "SET", "maxmemory", "40mb").examine().want(Fail, "eviction of cache", "allkeys-lru").
		want(OK, "memory of cache", "of maxmemory")
	r.do("CONFIG", "SET", "maxmemory-policy", "volatile-ttl").examine().want(Warn, "eviction of cache", "volatile-ttl")
	r.do("SETRANGE", "ballast", 33<<20, "x").examine().want(Fail, "memory of cache", "of maxmemory")
	r.do("DEL", "ballast").do("CONFIG", "SET", "appendonly", "yes").examine().
		want(Warn, "persistence of cache", "everysec and there is no replica").shows(" 0 fail")
	r.do("CONFIG", "SET", "appendfsync", "always").examine().want(OK, "persistence of cache", "always")
	r.do("CONFIG", "SET", "no-appendfsync-on-rewrite", "yes").examine().
		want(Warn, "persistence of cache", "during a rewrite")
	r.do("CONFIG", "SET", "appendfsync", "no").examine().want(Warn, "persistence of cache", "appendfsync is no")
	r.eventually("the child that writes the log", func() bool {
		return strings.Contains(r.client.Info(t.Context()).Val(), "aof_rewrite_in_progress:0")
	})

	r.do("ACL", "SETUSER", "default", "-config").examine().want(NotReadable, "persistence of cache", "CONFIG").
		want(Warn, "eviction of cache", "volatile")
	r.do("ACL", "SETUSER", "default", "-info").examine().want(NotReadable, "Redis of cache", "NOPERM").shows(" 0 fail")
	_ = r.client.ShutdownNoSave(t.Context()) // it answers by hanging up
	r.examine().want(Fail, "Redis of cache", "refused").want(Fail, "stock in cache", "probe fails")
}

func TestRedisReplicas(t *testing.T) {
	t.Parallel()
	r := startRedis(t, "--appendonly", "yes").do("SET", "left", 100)
	host, port, err := net.SplitHostPort(r.client.Options().Addr)
	must(t, err)
	replica := startRedis(t, "--replicaof", host, port, "--masterauth", r.client.Options().Password)
	r.do("SET", "mark", 1).eventually("the replica",
		func() bool { return replica.client.Exists(t.Context(), "mark").Val() == 1 })
	r.examine().want(OK, "replicas of cache", "in sync").want(OK, "persistence of cache", "everysec")
	replica.examine().want(Warn, "replicas of cache", "itself a replica")

	// A frozen replica stays online, and acknowledges nothing.
	about, err := readInfo(replica.client.Info(t.Context()))
	must(t, err)
	pid, err := strconv.Atoi(about["process_id"])
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGSTOP))
	r.do("SET", "mark", 2).examine().want(Fail, "replicas of cache", "no replica is in sync")
}

func TestRedisClusterSlots(t *testing.T) {
	t.Parallel()
	node := startRedis(t, "--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1").do("CLUSTER",
		"ADDSLOTSRANGE", 0, 16000)
	node.examine().want(Warn, "slots of cache", "part of a cluster")
	node.address = strings.Replace(node.address, "redis:", "redis+cluster:", 1)
	node.examine().want(Fail, "slots of cache", "only 16001 of 16384").
		want(Fail, "replicas of cache", "nothing can take over")
	node.do("CLUSTER", "ADDSLOTSRANGE", 16001, 16383).examine().want(OK, "slots of cache", "all 16384")
}
