// Package pool bounds how many requests use a store at once, and fails the rest quickly.
package pool

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
)

// ErrExhausted means that the store was never asked.
var ErrExhausted = errors.New("pool is exhausted")

var (
	refusals = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "seckill_pool_exhausted_total", Help: "Requests that gave up waiting for a pool.",
	}, []string{"pool"})
	waited = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "seckill_pool_wait_seconds_total", Help: "Time that requests spent waiting for a pool.",
	}, []string{"pool"})
)

// Pool is safe for concurrent use.
type Pool struct {
	name  string
	slots chan struct{}
	wait  time.Duration
}

// New makes the pool of the named store.
func New(name string, config settings.Pool) *Pool {
	return &Pool{name, make(chan struct{}, config.Size), config.Wait.Std()}
}

// Do runs use once a slot is free, or returns ErrExhausted if it waits too long.
func (p *Pool) Do(use func() error) error {
	select {
	case p.slots <- struct{}{}:
	default:
		if err := p.await(); err != nil {
			return err
		}
	}
	defer func() { <-p.slots }()
	return use()
}

func (p *Pool) await() error {
	began := time.Now()
	defer func() { waited.WithLabelValues(p.name).Add(time.Since(began).Seconds()) }()
	select {
	case p.slots <- struct{}{}:
		return nil
	case <-time.After(p.wait):
		refusals.WithLabelValues(p.name).Inc()
		return fmt.Errorf("the %s %w", p.name, ErrExhausted)
	}
}

// Hook makes a Redis client take a slot for each command and pipeline.
func (p *Pool) Hook() redis.Hook { return hook{p} }

type hook struct{ *Pool }

// holding marks the context of a command that has a slot, so that the handshake of a new connection needs no second
// one.
type holding struct{}

func (h hook) once(ctx context.Context, use func(context.Context) error) error {
	if ctx.Value(holding{}) != nil {
		return use(ctx)
	}
	return h.Do(func() error { return use(context.WithValue(ctx, holding{}, true)) })
}

func (hook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h hook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return h.once(ctx, func(ctx context.Context) error { return next(ctx, cmd) })
	}
}

func (h hook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		return h.once(ctx, func(ctx context.Context) error { return next(ctx, cmds) })
	}
}
