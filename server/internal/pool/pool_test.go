package pool

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/unit"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/testbed"
)

func TestARequestWaitsForASlotButNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, errOwn := New("ledger", settings.Pool{Size: 2, Wait: unit.Duration(2 * time.Second)}), errors.New("its own")
		for range 2 {
			go func() { _ = p.Do(func() error { time.Sleep(3 * time.Second); return errOwn }) }()
		}
		synctest.Wait()
		began, use := time.Now(), func() error { return errOwn }
		testbed.Equal(t, "error", p.Do(use).Error(), "the ledger pool is exhausted")
		testbed.Equal(t, "refused after", time.Since(began), 2*time.Second)
		testbed.Equal(t, "error with a place", p.Do(use), errOwn)
		testbed.Equal(t, "served after", time.Since(began), 3*time.Second)
	})
}

func TestARedisCommandNeedsOneSlotAndIsNotSentWithoutIt(t *testing.T) {
	ctx, store := t.Context(), testbed.StartRedis(t)
	p := New("redis", settings.Pool{Size: 1, Wait: unit.Duration(time.Millisecond)})
	// So that the handshake has a command that must succeed.
	client := redis.NewClient(&redis.Options{Addr: store.Address, DB: 1})
	defer client.Close()
	client.AddHook(p.Hook())
	for name, count := range map[string]func() error{
		"command": func() error { return client.Incr(ctx, "command").Err() },
		"pipeline": func() error {
			_, err := client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
				return pipe.Incr(ctx, "pipeline").Err()
			})
			return err
		},
	} {
		testbed.Must(t, count())
		if err := p.Do(count); !errors.Is(err, ErrExhausted) {
			t.Errorf("a %s with no place gave %v", name, err)
		}
		testbed.Equal(t, name, client.Get(ctx, name).Val(), "1")
	}
}
