package testbed

import (
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
)

// StartMiniredis runs the emulation in this process. Its keys never expire, and it cannot be killed or started again.
func StartMiniredis(t testing.TB) *Redis {
	t.Helper()
	r := &Redis{Address: miniredis.RunT(t).Addr(), t: t}
	r.Client = redisurl.Node(redis.Options{Addr: r.Address}, timeout, nil)
	t.Cleanup(func() { _ = r.Close() })
	return r
}
