package stack

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/part"
)

func startedPart(t *testing.T, spec part.Spec) *Part {
	s := bareStack(t)
	p := newPart(s, spec.WithAccount())
	s.self, s.isReference, s.members = testProgram(t), false, []*Part{p}
	t.Cleanup(p.close)
	must(t, s.Place(t.Context()))
	return p
}

func TestEmptyingNATSSparesItsKeyValueStores(t *testing.T) {
	p, ctx := startedPart(t, part.Spec{Name: "mq", Is: part.NATS, Start: part.Standalone, Account: part.Account{User: "shop"}}), t.Context()
	conn, err := nats.Connect(p.stack.Variables()["SECKILL_MQ_URL"])
	must(t, err)
	defer conn.Close()
	broker, err := jetstream.New(conn)
	must(t, err)
	orders, err := broker.CreateStream(ctx, jetstream.StreamConfig{Name: "orders"})
	must(t, err)
	settings, err := broker.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: "settings"})
	must(t, err)
	_, published := broker.Publish(ctx, "orders", []byte("old"))
	_, put := settings.PutString(ctx, "limit", "1")
	must(t, errors.Join(published, put, p.stack.EmptyQueues(ctx)))

	info, err := orders.Info(ctx)
	must(t, err)
	if _, err := settings.Get(ctx, "limit"); err != nil || info.State.Msgs > 0 {
		t.Errorf("%d messages are left, and reading the setting gave %v", info.State.Msgs, err)
	}
}

func TestFaultsOnAClusterFindTheShardOfTheSale(t *testing.T) {
	testenv.Program(t, "redis-server", "redis-server")
	spec := part.Spec{Name: "cache", Is: part.Redis, Start: part.Cluster, Account: part.Account{Password: `a "b" \c`}}
	p, ctx := startedPart(t, spec), t.Context()
	address, err := redisurl.Parse(p.stack.Variables()["SECKILL_CACHE_URL"])
	must(t, err)
	client := address.Client(time.Minute, nil)
	defer client.Close()
	wantOwner := func(key string) {
		t.Helper()
		shard, err := p.Redis(ctx)
		must(t, err)
		master, _, err := shard.Master(ctx)
		must(t, err)
		if err := shard.Client(master).Get(ctx, key).Err(); err != nil {
			t.Errorf("with the sale key %q, %s does not own %s: %v", p.SaleKey, master.Name, key, err)
		}
	}
	for i, key := range shardKeys {
		must(t, client.Set(ctx, key, strings.Repeat("x", (i+1)<<16), 0).Err())
		p.busiest.Store(nil)
		wantOwner(key) // it has now taken the most writes
	}
	brought := startedPart(t, part.Spec{Name: "own", Is: part.Redis, Account: spec.Account, Addresses: p.location.Addresses})
	if _, err := brought.OnMaster(ctx, func(*redis.Client) error { return nil }); err == nil {
		t.Error("a master of the user's Cluster was chosen with no key to go by")
	}
	for _, key := range shardKeys {
		p.SaleKey, brought.SaleKey = key, key
		wantOwner(key)
		_, err := brought.OnMaster(ctx, func(master *redis.Client) error { return master.Get(ctx, key).Err() })
		must(t, err)
	}
}

func TestAnEndlessLogKeepsItsEndAndFreesItsStart(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can free the start of a file")
	}
	p := startedPart(t, part.Spec{Name: "w", Is: part.Worker, Run: "true"})
	const size = 64 << 20
	must(t, os.WriteFile(p.Node().logPath(), append(bytes.Repeat([]byte("chatter\n"), size/8), "the end"...), 0o600))
	testenv.Eventually(t, "the log to shrink", func() bool {
		var file syscall.Stat_t
		return syscall.Stat(p.Node().logPath(), &file) == nil && file.Blocks*512 < size*3/4
	})
	if lines := p.Node().lastLines(); lines[len(lines)-1] != "the end" {
		t.Errorf("the log ends with %q", lines)
	}
}

func TestAPauseStopsTheBackendsOfPostgreSQL(t *testing.T) {
	if testenv.SkipInQuick(t, "it needs PostgreSQL"); programs[part.Postgres].installed() != nil {
		testenv.Missing(t, "postgres", "postgresql")
	}
	p, ctx := startedPart(t, part.Spec{Name: "db", Is: part.Postgres, Start: part.Standalone}), t.Context()
	defer freePostgresMemory(p.Node().dir)
	defer p.Node().Kill()
	must(t, p.inDatabase(ctx, p.Database, func(conn *sql.Conn) error {
		must(t, p.Node().Pause(ctx))
		answered := make(chan error, 1)
		go func() { answered <- conn.PingContext(ctx) }()
		select {
		case err := <-answered:
			t.Fatalf("a paused database answered (%v)", err)
		case <-time.After(500 * time.Millisecond):
		}
		must(t, p.Node().Resume())
		return <-answered
	}))
}

func TestAListenerThatTheCommandDidNotStartIsOutOfReach(t *testing.T) {
	testenv.Program(t, "redis-server", "redis-server")
	for command, want := range map[string]bool{
		"sleep 600": true, `timeout 600 redis-server --bind 127.0.0.1 --save "" --port $SECKILL_CACHE_PORT; true`: false,
	} {
		p := startedPart(t, part.Spec{Name: "cache", Is: part.Other, Run: command, FreePort: true})
		p.stack.options.Dir, p.Node().startTimeout = t.TempDir(), time.Minute
		if want {
			other, err := net.Listen("tcp", p.Node().Address)
			must(t, err)
			defer other.Close()
		}
		must(t, p.stack.StartStores(t.Context(), nil))
		testenv.Eventually(t, "a listener", func() bool { return isListening(p.Node().Address) })
		if got := p.IsOutOfReach(t.Context()); got != want {
			t.Errorf("%s: out of reach is %t", command, got)
		}
	}
}

func TestASilentStoreIsNotReady(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	for is := range hellos {
		ctx, cancel := context.WithTimeout(t.Context(), 150*time.Millisecond)
		if listens(ctx, silent.Addr().String(), is) == nil {
			t.Errorf("a %s that says nothing counts as ready", is)
		}
		cancel()
	}
}
