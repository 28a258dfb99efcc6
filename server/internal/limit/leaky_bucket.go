package limit

import (
	"cmp"
	_ "embed"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
)

//go:embed bucket.lua
var bucketLua string

var bucketScript = redis.NewScript(bucketLua)

// century keeps the largest bucket at the slowest rate from overflowing a Duration.
const century = 100 * 365 * 24 * time.Hour

// leakyBucket is a queue that lets one request out each interval. Its whole state is the time when it will be empty.
type leakyBucket struct {
	interval time.Duration
	longest  time.Duration // the wait of the request that takes the last place
}

func newLeakyBucket(config settings.Limit) algorithm { return bucketOf(config) }

func bucketOf(config settings.Limit) leakyBucket {
	rate, size := time.Duration(config.Rate), cmp.Or(config.Burst, config.Rate)
	interval := (config.Per.Std() + rate - 1) / rate // rounded up, so never faster than the rate
	return leakyBucket{interval, time.Duration(min(int64(size-1), int64(century/interval)) * int64(interval))}
}

func (b leakyBucket) take(s *state, now time.Duration) (time.Duration, bool) {
	wait := max(s.idleAt-now, 0)
	if wait > b.longest {
		return 0, false
	}
	s.idleAt = now + wait + b.interval
	return wait, true
}

func (b leakyBucket) script() (*redis.Script, []any) {
	return bucketScript, []any{b.interval.Nanoseconds(), b.longest.Nanoseconds(), "queue"}
}
