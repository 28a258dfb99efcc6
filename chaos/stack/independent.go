package stack

import (
	"context"
	"fmt"
)

const independentMasters = 3

// independent is three masters that know nothing of each other, for RedLock. The first holds whatever else there is.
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
