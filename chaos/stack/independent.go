package stack

import (
	"context"
	"fmt"
)

const independentMasters = 3

// independent is three unrelated masters, for RedLock. The first also holds all the keys other than locks.
type independent struct{ standalone }

func (t independent) start(ctx context.Context) (string, error) {
	for i := range independentMasters {
		if _, err := t.newDataNode(fmt.Sprintf("redis-%d", i+1), "appendfsync always"); err != nil {
			return "", err
		}
	}
	t.Shard = t.data[:1]
	return "redis+independent://" + seeds(t.data), startAll(ctx, t.data)
}
