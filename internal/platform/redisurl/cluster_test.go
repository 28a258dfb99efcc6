package redisurl

import (
	"context"
	"fmt"
	"testing"

	"github.com/redis/go-redis/v9"
)

const clusterText = `m1 127.0.0.1:7001@17001 myself,master - 0 0 1 connected 0-99 200 [300->-m2]
m2 127.0.0.1:7002@17002,host master - 0 1 12 connected 100-199 [200-<-m1]
r1 127.0.0.1:7003@17003 slave m1 0 1 1 connected
r2 127.0.0.1:7004@17004 slave,fail m1 0 1 1 disconnected
r3 127.0.0.1:7005@17005 slave,fail? m2 0 1 12 connected

`

// inSlot is a hook that answers for a cluster member, so nothing is dialled. Every key is in that slot.
type inSlot int64

func (inSlot) DialHook(next redis.DialHook) redis.DialHook { return next }

func (inSlot) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (slot inSlot) ProcessHook(redis.ProcessHook) redis.ProcessHook {
	return func(_ context.Context, command redis.Cmder) error {
		switch command := command.(type) {
		case *redis.IntCmd:
			command.SetVal(int64(slot))
		case *redis.StringCmd:
			command.SetVal(clusterText)
		}
		return nil
	}
}

func TestClusterShard(t *testing.T) {
	const (
		first  = "m1 at 127.0.0.1:7001 epoch 1, r1 failed=false, r2 failed=true"
		second = "m2 at 127.0.0.1:7002 epoch 12, r3 failed=false"
	)
	for slot, want := range map[inSlot]string{
		0: first, 99: first, 200: first, 100: second, 199: second, 300: "no master owns slot 300",
	} {
		member := redis.NewClient(&redis.Options{Addr: "redis.invalid:1"})
		member.AddHook(slot)
		owner, replicas, err := ClusterShard(t.Context(), member, "key")
		_ = member.Close()
		got := fmt.Sprintf("%s at %s epoch %d", owner.ID, owner.Address, owner.Epoch)
		for _, replica := range replicas {
			got += fmt.Sprintf(", %s failed=%t", replica.ID, replica.Failed)
		}
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("slot %d: got %q, want %q", slot, got, want)
		}
	}
}
