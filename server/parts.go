package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/redisurl"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/master"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/strategy"
)

const (
	redisTimeout   = time.Second
	shortestSecret = 16
)

func (c Config) sale() sale.Sale {
	return sale.Sale{ID: saleID, Stock: c.Stock, Opens: c.Opens, Closes: c.Closes}
}

// Validate reports what is missing from the config. No secret has a default.
func (c Config) Validate() error {
	if len(c.TokenSecret) < shortestSecret || len(c.AdminToken) < shortestSecret {
		return fmt.Errorf("set SECKILL_TOKEN_SECRET and SECKILL_ADMIN_TOKEN to random strings of %d characters or more", shortestSecret)
	}
	if c.RedisURL == "" || c.QueueURL == "" || c.LedgerURL == "" {
		return errors.New("give --redis-url, --queue-url and --db-url, or leave out --role to have them started")
	}
	if c.Stock < 1 || !c.Closes.IsZero() && !c.Closes.After(c.Opens) {
		return errors.New("the sale needs a stock of 1 or more, and must close after it opens")
	}
	if len(c.RedisRoutes) > 0 && strings.HasPrefix(c.RedisURL, "rediss") {
		return errors.New("--redis-route dials without TLS; use a redis:// URL, or drop the routes")
	}
	_, err := redisurl.Parse(c.RedisURL)
	return err
}

func open(config Config) (design strategy.Strategy, parts strategy.Parts, closeParts func(), err error) {
	if design, err = find(config.Strategy); err != nil {
		return design, parts, nil, err
	}
	if err = config.Validate(); err != nil {
		return design, parts, nil, err
	}
	address, _ := redisurl.Parse(config.RedisURL) // validated above
	parts = strategy.Parts{Sale: config.sale(), Work: config.Work}
	if parts.Ledger, err = ledger.Open(config.LedgerURL); err != nil {
		return design, parts, nil, err
	}
	if parts.Queue, err = queue.Open(config.QueueURL); err != nil {
		return design, parts, nil, errors.Join(err, parts.Ledger.Close())
	}
	closers := []func(){parts.Queue.Close, func() { _ = parts.Ledger.Close() }}
	parts.Redis = sync.OnceValue(func() redis.UniversalClient {
		client := address.Client(redisTimeout, config.redisDialer())
		closers = append(closers, func() { _ = client.Close() })
		return client
	})
	parts.Master = sync.OnceValue(func() *master.Master {
		owner := master.Open(address, config.redisDialer(), parts.Sale.Key("fence"))
		closers = append(closers, owner.Close)
		return owner
	})
	return design, parts, func() {
		for _, closePart := range closers {
			closePart()
		}
	}, nil
}

func (c Config) redisDialer() redisurl.Dialer {
	if len(c.RedisRoutes) == 0 {
		return nil
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if route, ok := c.RedisRoutes[address]; ok {
			address = route
		}
		return (&net.Dialer{Timeout: redisTimeout}).DialContext(ctx, network, address)
	}
}
