package items

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"time"

	"seckillctl/internal/platform/unit"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/pool"
)

const (
	// leaseTTL bounds a load, and so the time for which a dead instance can keep others from loading.
	leaseTTL = 2 * time.Second
	// leaseWaitTimeout is longer than a lease, so that a waiting reader can take over from a dead loader.
	leaseWaitTimeout = leaseTTL + 500*time.Millisecond
	pollEvery        = 10 * time.Millisecond
	// outageTTL is how long an entry is kept in memory while Redis fails, even with the local tier off.
	outageTTL = leaseTTL
)

// fallbackPool bounds the loads of one instance while Redis fails, to leave the database to the orders.
var fallbackPool = settings.Pool{Size: 4, Wait: unit.Duration(200 * time.Millisecond)}

var errSlowLoad = fmt.Errorf("the item is still being loaded: its loader %w", pool.ErrExhausted)

// loadOnce runs one load for all the readers of an item in this process. The load goes on if a reader cancels.
func (c *Cache) loadOnce(
	ctx context.Context, id int64, load func(context.Context, int64) (answer, error),
) (answer, error) {
	done := c.loading.DoChan(strconv.FormatInt(id, 10), func() (any, error) {
		if e, ok := c.local.get(id); ok { // a load has ended since this reader looked
			return answer{e, fromLocal}, nil
		}
		return load(context.Background(), id)
	})
	select {
	case result := <-done:
		return result.Val.(answer), result.Err
	case <-ctx.Done():
		return answer{}, ctx.Err()
	}
}

// loadWithLease loads under a lease in Redis, or waits for the instance that holds it.
func (c *Cache) loadWithLease(ctx context.Context, id int64) (answer, error) {
	mine := lease(rand.Text())
	for deadline := time.Now().Add(leaseWaitTimeout); time.Now().Before(deadline); time.Sleep(pollEvery) {
		switch cached, err := c.shared.read(ctx, id, mine); {
		case errors.Is(err, pool.ErrExhausted):
			return answer{}, err
		case err != nil:
			return c.loadWithoutRedis(ctx, id)
		case cached.leased:
			got, err := c.loadAndStore(ctx, id, mine)
			if err != nil {
				c.shared.release(ctx, id, mine)
			}
			return got, err
		case cached.state != absent:
			return c.serve(id, cached), nil
		}
	}
	return answer{}, errSlowLoad
}

// renew replaces a stale entry in the background. A failure keeps its lease, which spaces out the next tries.
func (c *Cache) renew(id int64) {
	c.renewing.DoChan(strconv.FormatInt(id, 10), func() (any, error) {
		ctx, mine := context.Background(), lease(rand.Text())
		if cached, err := c.shared.read(ctx, id, mine); err != nil || !cached.leased {
			return nil, err
		}
		return c.loadAndStore(ctx, id, mine)
	})
}

func (c *Cache) loadAndStore(ctx context.Context, id int64, held lease) (answer, error) {
	e, err := c.load(ctx, id)
	if err != nil {
		return answer{}, err
	}
	if stored, err := c.shared.write(ctx, id, e, held); err != nil {
		c.keepInMemory(id, e)
	} else if stored {
		c.local.put(id, e, c.localTTL(e))
	}
	return answer{e, fromLoad}, nil
}

func (c *Cache) loadWithoutRedis(ctx context.Context, id int64) (answer, error) {
	var e entry
	err := c.fallback.Do(func() (err error) {
		e, err = c.load(ctx, id)
		return err
	})
	if err != nil {
		return answer{}, err
	}
	c.keepInMemory(id, e)
	return answer{e, fromLoad}, nil
}

func (c *Cache) keepInMemory(id int64, e entry) { c.local.put(id, e, max(c.localTTL(e), outageTTL)) }

func (c *Cache) load(ctx context.Context, id int64) (entry, error) {
	ctx, cancel := context.WithTimeout(ctx, leaseTTL)
	defer cancel()
	body, found, err := c.source.Item(ctx, id)
	if !errors.Is(err, pool.ErrExhausted) { // then the database was never asked
		loads.Inc()
	}
	if err != nil {
		return entry{}, fmt.Errorf("loading item %d: %w", id, err)
	}
	return entry{body, found}, nil
}
