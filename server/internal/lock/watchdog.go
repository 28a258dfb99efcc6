package lock

import (
	"context"
	_ "embed"
	"time"

	"seckillctl/internal/platform/wait"

	"github.com/redis/go-redis/v9"
)

var (
	//go:embed hold.lua
	holdSource string
	hold       = redis.NewScript(holdSource)
)

// The steps of hold.lua.
const (
	release = iota - 1
	renew
	take
)

// Watchdog is a re-entrant lock whose lease is renewed for as long as its holder lives.
type Watchdog struct {
	Redis      redis.UniversalClient
	Key, Owner string
	Lease      time.Duration

	holds        int
	stopRenewing context.CancelFunc
}

func (l *Watchdog) step(ctx context.Context, step int) (holds int, err error) {
	return hold.Run(ctx, l.Redis, []string{l.Key}, l.Owner, l.Lease.Milliseconds(), step).Int()
}

// Try implements Lock. Each success needs a Release of its own.
func (l *Watchdog) Try(ctx context.Context) (bool, error) {
	if holds, err := l.step(ctx, take); err != nil || holds == 0 {
		return false, err
	}
	if l.holds++; l.holds == 1 {
		ctx, l.stopRenewing = context.WithCancel(ctx)
		go l.keepRenewing(ctx)
	}
	return true, nil
}

func (l *Watchdog) keepRenewing(ctx context.Context) {
	const renewalsPerLease = 3
	for wait.Sleep(ctx, l.Lease/renewalsPerLease) {
		_, _ = l.step(ctx, renew) // after a failure, the next renewal may still be in time
	}
}

// Release implements Lock.
func (l *Watchdog) Release(ctx context.Context) {
	if l.holds--; l.holds == 0 {
		l.stopRenewing()
	}
	_, _ = l.step(ctx, release)
}
