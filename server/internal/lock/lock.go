// Package lock is the Redis locks of the textbook designs.
package lock

import (
	"context"
	_ "embed"
	"math/rand/v2"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	acquireTimeout = 3 * time.Second
	retryEvery     = 20 * time.Millisecond // at most; a random wait keeps the waiters apart
)

// Lock is one client's handle on a lock. It is not for concurrent use.
type Lock interface {
	// Try asks once, and reports whether the lock is now held.
	Try(ctx context.Context) (bool, error)
	// Release ignores errors. After one, the lock is held until its lease expires.
	Release(ctx context.Context)
}

// Await tries until the lock is held, acquireTimeout has passed, or giveUp returns true. It reports whether the lock is
// held.
func Await(ctx context.Context, l Lock, giveUp func() bool) bool {
	return awaitFor(ctx, l, acquireTimeout, giveUp)
}

func awaitFor(ctx context.Context, l Lock, timeout time.Duration, giveUp func() bool) bool {
	deadline := time.Now().Add(timeout)
	for ; !giveUp() && time.Now().Before(deadline); time.Sleep(rand.N(retryEvery)) {
		if held, err := l.Try(ctx); held && err == nil {
			return true
		}
	}
	return false
}

var (
	//go:embed release_own.lua
	releaseOwnSource string
	releaseOwn       = redis.NewScript(releaseOwnSource)
)

// SetNX is a key that holds its owner's token.
type SetNX struct {
	Redis      redis.UniversalClient
	Key, Owner string
	Lease      time.Duration // 0 means that it never expires
}

// Try implements Lock.
func (l SetNX) Try(ctx context.Context) (bool, error) {
	return l.Redis.SetNX(ctx, l.Key, l.Owner, l.Lease).Result()
}

// Release leaves a lock alone that has passed to another owner.
func (l SetNX) Release(ctx context.Context) { l.release(ctx) }

// release reports whether the lock was no longer this owner's.
func (l SetNX) release(ctx context.Context) (lost bool) {
	deleted, err := releaseOwn.Run(ctx, l.Redis, []string{l.Key}, l.Owner).Int()
	return err == nil && deleted == 0
}

// Ownerless is a SetNX whose Release deletes the key without checking the owner.
type Ownerless struct{ SetNX }

// Release implements Lock.
func (l Ownerless) Release(ctx context.Context) { l.Redis.Del(ctx, l.Key) }
