package lock

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"
)

// leasesToWait is more than one, so that a waiter outlasts a deadlock.
const leasesToWait = 2

// ErrBusy means that the work was not begun, because a lock could not be taken in time.
var ErrBusy = errors.New("cannot take a lock in time")

var leasesEnded = promauto.NewCounter(prometheus.CounterOpts{
	Name: "seckill_leases_ended_total", Help: "Locks of the two-locks strategies that expired before their release.",
})

// Pair is two SetNX locks, by their keys. The first is held while its owner waits for the second.
type Pair struct {
	Redis                redis.UniversalClient
	First, Second, Owner string
	Lease                time.Duration
}

// Do calls underFirst once it holds the first lock, and underBoth once it has the second too.
func (p Pair) Do(ctx context.Context, underFirst func(), underBoth func() error) error {
	return p.holding(ctx, p.First, func() error {
		underFirst()
		return p.holding(ctx, p.Second, underBoth)
	})
}

func (p Pair) holding(ctx context.Context, key string, work func() error) error {
	l := SetNX{Redis: p.Redis, Key: key, Owner: p.Owner, Lease: p.Lease}
	if !awaitFor(ctx, l, leasesToWait*p.Lease, func() bool { return ctx.Err() != nil }) {
		return ErrBusy
	}
	defer func() {
		if lost := l.release(context.WithoutCancel(ctx)); lost {
			leasesEnded.Inc()
		}
	}()
	return work()
}
