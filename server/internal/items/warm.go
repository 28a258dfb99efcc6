package items

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

const warmBatch, warmers = 250, 4

// Warm puts the first config.Warm items into Redis and the local tier. Its reads do not count as loads.
func (c *Cache) Warm(ctx context.Context) error {
	if c.config.Warm == 0 {
		return nil
	}
	ids, err := c.source.ItemIDs(ctx)
	if err != nil {
		return fmt.Errorf("listing the items to warm: %w", err)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(warmers)
	for batch := range slices.Chunk(ids[:min(len(ids), c.config.Warm)], warmBatch) {
		group.Go(func() error { return c.warm(ctx, batch) })
	}
	return group.Wait()
}

func (c *Cache) warm(ctx context.Context, ids []int64) error {
	entries := make(map[int64]entry, len(ids))
	for _, id := range ids {
		body, found, err := c.source.Item(ctx, id)
		if err != nil {
			return fmt.Errorf("reading item %d to warm it: %w", id, err)
		}
		if found {
			entries[id] = entry{body, true}
			c.local.put(id, entries[id], c.config.LocalLasts.Std())
		}
	}
	if err := c.shared.writeAll(ctx, entries); err != nil {
		return fmt.Errorf("warming the items in Redis: %w", err)
	}
	return nil
}
