package limit

import (
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
)

// tokenBucket allows the same requests as a leaky bucket of its size, but without the delay. Each token in use
// corresponds to one request in the leaky bucket's queue.
type tokenBucket struct{ queue leakyBucket }

func newTokenBucket(config settings.Limit) algorithm { return tokenBucket{bucketOf(config)} }

func (b tokenBucket) take(s *state, now time.Duration) (time.Duration, bool) {
	_, ok := b.queue.take(s, now)
	return 0, ok
}

func (b tokenBucket) script() (*redis.Script, []any) {
	return bucketScript, []any{b.queue.interval.Nanoseconds(), b.queue.longest.Nanoseconds(), "pass"}
}
