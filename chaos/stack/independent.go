package stack

import (
	"context"
)

const independentMasters = 3

// independent is three unrelated masters, for RedLock. The first also holds all the keys other than locks.
type independent struct{ standalone }

func (t independent) start(ctx context.Context) error {
	if err := t.newDataNodes(independentMasters, "appendfsync always"); err != nil {
		return err
	}
	t.Shard = t.data[:1]
	t.part.listensAt(addressesOf(t.data)...)
	return startAll(ctx, t.data)
}
