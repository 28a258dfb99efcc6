// Package limit counts requests by key against a rate, in one process or over all instances.
package limit

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
)

// Limiter is safe for concurrent use.
type Limiter interface {
	// Take counts one request, unless it refuses it. The caller must hold an allowed request back for wait.
	Take(ctx context.Context, key string) (wait time.Duration, ok bool)
}

// algorithm is one way to count, written once for memory and once for Redis.
type algorithm interface {
	// take is given the zero state for a key that is new or idle.
	take(s *state, now time.Duration) (wait time.Duration, ok bool)
	// script answers the wait in microseconds, or -1 to refuse.
	script() (lua *redis.Script, args []any)
}

// state is what is known of one key. Times count from the limiter's start.
type state struct {
	idleAt          time.Duration // from this time on, the key counts as new
	count, previous int32         // requests allowed in this window and the one before
}

var algorithms = map[string]func(settings.Limit) algorithm{
	settings.FixedWindow:   newFixedWindow,
	settings.SlidingWindow: newSlidingWindow,
	settings.TokenBucket:   newTokenBucket,
	settings.LeakyBucket:   newLeakyBucket,
}

// New makes the limiter of a validated config, with memory for remember keys.
// Shared limiters of the same name count together; the others do not use client.
func New(name string, config settings.Limit, remember int, client redis.UniversalClient) Limiter {
	if config.Rate == 0 {
		return unlimited{}
	}
	inMemory := newLocal(algorithms[config.Algorithm](config), remember)
	if config.Shared {
		return newShared(name, config.Algorithm, inMemory, client)
	}
	return inMemory
}

type unlimited struct{}

func (unlimited) Take(context.Context, string) (time.Duration, bool) { return 0, true }
