package stack

import (
	"os"
	"path/filepath"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/part"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func standaloneRedis(t *testing.T) (*Redis, *Node) {
	testenv.Program(t, "redis-server", "redis-server")
	s := bareStack(t)
	must(t, startPart(t, s, redisPart, part.Redis))
	r := s.members[0].shards[0]
	return r, r.Shard[0]
}

func TestAScriptThatAKillCutShortIsNeverReplayedInPart(t *testing.T) {
	r, node := standaloneRedis(t)
	ctx, client := t.Context(), r.Client(node)
	sell := func() {
		must(t, client.Eval(ctx, "redis.call('DECR', KEYS[1]); return redis.call('INCR', KEYS[2])",
			[]string{"stock", "sold"}).Err())
	}
	must(t, client.Set(ctx, "stock", 5, 0).Err())
	sell()
	node.Kill()
	files, _ := filepath.Glob(filepath.Join(node.dir, "appendonlydir", "*.incr.aof"))
	if len(files) != 1 {
		t.Fatalf("want one incremental file, as Redis 7 writes, got %v", files)
	}
	written, err := os.Stat(files[0])
	must(t, err)
	const intoTheLastCommand = int64(len("ld\r\n*1\r\n$4\r\nEXEC\r\n"))
	must(t, os.Truncate(files[0], written.Size()-intoTheLastCommand))

	must(t, r.Rejoin(ctx, node))
	sell()
	node.Kill()
	must(t, r.Rejoin(ctx, node))
	if stock, sold := client.Get(ctx, "stock").Val(), client.Get(ctx, "sold").Val(); stock != "4" || sold != "1" {
		t.Errorf("%q left and %q sold, want 4 and 1", stock, sold)
	}
}

func TestAWipedNodeKeepsOnlyWhatCameAfter(t *testing.T) {
	r, node := standaloneRedis(t)
	ctx, client := t.Context(), r.Client(node)
	must(t, client.Set(ctx, "before", 1, 0).Err())
	node.Kill()
	must(t, r.Wipe(node))
	must(t, r.Rejoin(ctx, node))
	must(t, client.Set(ctx, "after", 1, 0).Err())
	node.Kill()
	must(t, r.Rejoin(ctx, node))
	if keys := client.Keys(ctx, "*").Val(); len(keys) != 1 || keys[0] != "after" {
		t.Errorf("it holds %v", keys)
	}
}
