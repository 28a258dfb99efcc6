package saleshop

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"sync"

	"github.com/redis/go-redis/v9"
)

type store interface {
	// update runs a transaction on the whole sale, and may call change more than once.
	update(ctx context.Context, change func(*sale)) error
}

type memoryStore struct {
	mu      sync.Mutex
	state   sale
	onStock func(item string, left int)
}

func (m *memoryStore) update(_ context.Context, change func(*sale)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := maps.Clone(m.state.Stock)
	change(&m.state)
	for item, left := range m.state.Stock {
		if was, known := before[item]; m.onStock != nil && (!known || was != left) {
			m.onStock(item, left)
		}
	}
	return nil
}

// redisStore keeps the sale as JSON in the key "sale", and each item's stock in "stock:ITEM" too.
type redisStore struct{ client *redis.Client }

const compareAndSet = `
if (redis.call('GET', 'sale') or '') ~= ARGV[1] then return 0 end
redis.call('SET', 'sale', ARGV[2])
for item, left in pairs(cjson.decode(ARGV[2]).Stock) do redis.call('SET', 'stock:' .. item, left) end
return 1`

func (r redisStore) update(ctx context.Context, change func(*sale)) error {
	for {
		var state sale
		before, err := r.client.Get(ctx, "sale").Result()
		if err == nil {
			err = json.Unmarshal([]byte(before), &state)
		}
		if err != nil && !errors.Is(err, redis.Nil) {
			return err
		}
		change(&state)
		after, err := json.Marshal(state)
		if err != nil || string(after) == before {
			return err
		}
		if stored, err := r.client.Eval(ctx, compareAndSet, nil, before, after).Bool(); stored || err != nil {
			return err
		}
	}
}
