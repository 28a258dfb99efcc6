package lock

import (
	"context"
	"time"

	"github.com/go-redsync/redsync/v4"
	pools "github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
)

// Quorum makes locks that are held on most of several unrelated masters.
type Quorum struct{ masters *redsync.Redsync }

// NewQuorum takes a client for each master.
func NewQuorum(masters []redis.UniversalClient) Quorum {
	var all []pools.Pool
	for _, client := range masters {
		all = append(all, goredis.NewPool(client))
	}
	return Quorum{redsync.New(all...)}
}

// Lock is a RedLock.
func (q Quorum) Lock(key string, lease time.Duration) Lock {
	return redLock{q.masters.NewMutex(key, redsync.WithExpiry(lease))}
}

type redLock struct{ *redsync.Mutex }

func (l redLock) Try(ctx context.Context) (bool, error) {
	err := l.TryLockContext(ctx)
	return err == nil, err
}

func (l redLock) Release(ctx context.Context) { _, _ = l.UnlockContext(ctx) }
