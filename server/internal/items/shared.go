package items

import (
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/limit/breaker"
	"seckillctl/server/internal/pool"
)

// minStaleTime is the least time for which the stale mode keeps an expired entry.
const minStaleTime = time.Minute

// A value in Redis is one of these marks, and then the body.
const foundMark, missMark = "+", "-"

var (
	//go:embed read.lua
	readLua string
	//go:embed write.lua
	writeLua string
	//go:embed release.lua
	releaseLua string

	readScript    = redis.NewScript(readLua)
	writeScript   = redis.NewScript(writeLua)
	releaseScript = redis.NewScript(releaseLua)
)

// lease names one loader's sole right to load an item.
type lease string

const noLease lease = ""

type freshness string

const (
	absent freshness = "absent"
	stale  freshness = "stale"
)

// reading is the answer of read.lua.
type reading struct {
	entry
	state  freshness // any other is fresh
	leased bool
}

// shared is the tier in Redis.
type shared struct {
	config   settings.Items
	client   redis.UniversalClient
	breaker  *gobreaker.CircuitBreaker[[]string]
	staleFor time.Duration // the last part of an entry's TTL, during which it counts as expired
}

func newShared(config settings.Items, client redis.UniversalClient) shared {
	s := shared{config: config, client: client, breaker: breaker.New[[]string]("items", pool.ErrExhausted)}
	if config.Refresh == settings.Stale {
		s.staleFor = max(config.Lasts.Std(), minStaleTime)
	}
	return s
}

// Invalidate drops an item from Redis after a change. It ends the lease too, so a load that read the old row cannot
// store it. Local tiers keep their copies until they expire.
func Invalidate(ctx context.Context, client redis.UniversalClient, id int64) error {
	if err := client.Del(ctx, keys(id)...).Err(); err != nil {
		return fmt.Errorf("dropping item %d from Redis: %w", id, err)
	}
	return nil
}

// keys are those of the entry and of its lease, in one slot.
func keys(id int64) []string {
	key := "seckill:item:{" + strconv.FormatInt(id, 10) + "}"
	return []string{key, key + ":loader"}
}

// read also tries for the lease, if it is given one and the entry is not fresh.
func (s shared) read(ctx context.Context, id int64, want lease) (reading, error) {
	reply, err := s.breaker.Execute(func() ([]string, error) {
		return readScript.Run(ctx, s.client, keys(id), s.staleFor.Milliseconds(),
			string(want), leaseTTL.Milliseconds()).StringSlice()
	})
	if err != nil {
		return reading{}, err
	}
	body, found := strings.CutPrefix(reply[1], foundMark)
	return reading{entry{[]byte(body), found}, freshness(reply[0]), reply[2] == "leased"}, nil
}

// write stores an entry and ends the lease, unless that has been lost.
func (s shared) write(ctx context.Context, id int64, e entry, held lease) (stored bool, err error) {
	return writeScript.Run(ctx, s.client, keys(id), string(held), encode(e), s.ttl(e).Milliseconds()).Bool()
}

func (s shared) release(ctx context.Context, id int64, held lease) {
	_ = releaseScript.Run(ctx, s.client, keys(id)[1:], string(held)).Err() // it expires anyway
}

func (s shared) writeAll(ctx context.Context, entries map[int64]entry) error {
	_, err := s.client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for id, e := range entries {
			pipe.Set(ctx, keys(id)[0], encode(e), s.ttl(e))
		}
		return nil
	})
	return err
}

func (s shared) ttl(e entry) time.Duration {
	if !e.found {
		return s.config.MissesLast.Std()
	}
	return s.config.Lasts.Std() + rand.N(s.config.Jitter.Std()+1) + s.staleFor
}

func encode(e entry) string {
	if !e.found {
		return missMark
	}
	return foundMark + string(e.body)
}
