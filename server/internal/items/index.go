package items

import (
	"context"
	"encoding/binary"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/bits-and-blooms/bloom/v3"
)

const (
	falsePositives = 0.001
	minCapacity    = 1000 // a very small filter has far more false positives than estimated
)

// index tells which ids cannot exist. A filter is never changed once it is in use, so readers need no lock.
type index struct {
	rebuilding sync.Mutex // so that an older list cannot replace a newer one
	filter     atomic.Pointer[bloom.BloomFilter]
}

// Reindex rebuilds the Bloom filter, if it is on. After a failure the old one stays; with none, every id may exist.
func (c *Cache) Reindex(ctx context.Context) error {
	if !c.config.Bloom {
		return nil
	}
	c.index.rebuilding.Lock()
	defer c.index.rebuilding.Unlock()
	ids, err := c.source.ItemIDs(ctx)
	if err != nil {
		return fmt.Errorf("listing the items for the Bloom filter: %w", err)
	}
	filter := bloom.NewWithEstimates(uint(max(len(ids), minCapacity)), falsePositives)
	for _, id := range ids {
		filter.Add(idBytes(id))
	}
	c.index.filter.Store(filter)
	return nil
}

func (i *index) mayHold(id int64) bool {
	filter := i.filter.Load()
	return filter == nil || filter.Test(idBytes(id))
}

func idBytes(id int64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(id)) }
