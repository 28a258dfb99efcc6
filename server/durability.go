package server

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"seckillctl/internal/platform/redisurl"
)

// durableRedis is the settings with which Redis syncs each write before it replies. Without the last one, Redis skips
// the sync during a rewrite or a snapshot.
var durableRedis = []struct{ name, value string }{
	{"appendonly", "yes"}, {"appendfsync", "always"}, {"no-appendfsync-on-rewrite", "no"},
}

// warnIfRedisIsNotDurable checks the settings of a standalone Redis that holds the stock, because it has no replica to
// confirm a win.
func (p *process) warnIfRedisIsNotDurable(ctx context.Context) {
	if p.address.Standalone == nil || p.design.StockKeys == nil {
		return
	}
	switch changes, err := p.changesForDurability(ctx); {
	case err != nil:
		slog.Info("could not check that Redis runs with appendonly yes and appendfsync always", "error", err)
	case len(changes) > 0:
		slog.Warn("Redis replies before a win is on disk, so a crash can lose orders and sell their units again",
			"set", strings.Join(changes, ", "))
	}
}

func (p *process) changesForDurability(ctx context.Context) (changes []string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	client := redisurl.Node(*p.address.Standalone, redisTimeout, p.redisDialer())
	defer client.Close()
	found, err := client.ConfigGet(ctx, "*append*").Result() // before Redis 7 it takes one pattern
	if err != nil {
		return nil, err
	}
	for _, want := range durableRedis {
		if value, shown := found[want.name]; shown && value != want.value {
			changes = append(changes, want.name+" "+want.value)
		}
	}
	if len(changes) == 0 && (found["appendonly"] == "" || found["appendfsync"] == "") {
		return nil, errors.New("CONFIG GET does not show these settings")
	}
	return changes, nil
}
