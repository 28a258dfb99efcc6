package server

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/master"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/registry"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/strategy"
	"seckillctl/server/internal/tracing"
)

const redisTimeout = time.Second

// process is the connections of one API instance or worker.
type process struct {
	Config
	design         strategy.Strategy
	address        redisurl.Address
	ledger         *ledger.Ledger
	orders, visits queue.Queue // nil where the design or the settings have no use for them
	tracer         *tracing.Tracer
	redis          func() redis.UniversalClient // for the strategy

	mu      sync.Mutex
	closers []func()
}

func open(ctx context.Context, config Config, service string) (_ *process, err error) {
	p := &process{Config: config}
	defer func() {
		if err != nil {
			p.close()
		}
	}()
	if p.design, err = find(config.Strategy); err != nil {
		return nil, err
	}
	if err = config.Validate(); err != nil {
		return nil, err
	}
	p.address, _ = redisurl.Parse(config.RedisURL) // validated above
	p.redis = sync.OnceValue(p.newRedis)
	const ownReads = 4 // beyond the pool: the lists of sales and bans, and the strategy's own
	if p.ledger, err = ledger.Open(config.LedgerURL, config.Settings.Overload.LedgerPool.Size+ownReads); err != nil {
		return nil, err
	}
	p.onClose(func() { _ = p.ledger.Close() })
	if p.orders, err = p.openQueue(queue.Orders); err != nil {
		return nil, err
	}
	if config.Settings.Items.RecordVisits && config.Settings.Overload.SharedQueue {
		p.visits = p.orders
	} else if config.Settings.Items.RecordVisits {
		if p.visits, err = p.openQueue(queue.Visits); err != nil {
			return nil, err
		}
	}
	if p.tracer, err = tracing.Open(ctx, config.Settings.Traces, service); err != nil {
		return nil, err
	}
	p.onClose(p.tracer.Close)
	return p, nil
}

func (p *process) openQueue(topic queue.Topic) (queue.Queue, error) {
	opened, err := queue.Open(p.QueueURL, topic)
	if err == nil {
		p.onClose(opened.Close)
	}
	return opened, err
}

func (p *process) newRedis() redis.UniversalClient {
	client := p.address.Client(redisTimeout, p.redisDialer())
	p.onClose(func() { _ = client.Close() })
	return client
}

// partsFor gives each sale a master of its own, since on Cluster they live on different nodes.
func (p *process) partsFor(listing *registry.Listing) strategy.Parts {
	return strategy.Parts{
		Sale: listing.Sale, Selling: listing.Selling, Work: p.Work, Settings: p.Settings,
		Ledger: p.ledger, Queue: p.orders, Redis: p.redis,
		Left: listing.SaleState().Stock, Masters: p.independentMasters,
		Master: func(s sale.Sale) *master.Master {
			owner := master.Open(p.address, p.redisDialer(), s.Key("fence"))
			p.onClose(owner.Close)
			return owner
		},
	}
}

func (p *process) independentMasters() (masters []redis.UniversalClient) {
	for _, options := range p.address.Independent {
		client := redisurl.Node(options, redisTimeout, p.redisDialer())
		p.onClose(func() { _ = client.Close() })
		masters = append(masters, client)
	}
	return masters
}

func (p *process) onClose(closePart func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closers = append(p.closers, closePart)
}

func (p *process) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, closePart := range slices.Backward(p.closers) {
		closePart()
	}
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
