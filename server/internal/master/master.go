// Package master sends commands to the Redis master that owns a sale, and confirms that they will survive a failover.
package master

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
)

const (
	commandTimeout = time.Second
	waitTimeout    = 500 * time.Millisecond
	refreshEvery   = 100 * time.Millisecond
	refreshTimeout = 250 * time.Millisecond
)

var (
	// ErrNotSent means that no byte of the commands reached Redis. After any other error they may have run.
	ErrNotSent = errors.New("cannot reach the Redis master")
	// ErrUnconfirmed means that the commands ran, but that a failover could undo them.
	ErrUnconfirmed = errors.New("not confirmed by the replicas")
)

// Master follows the master of one hash slot. It is safe for concurrent use.
type Master struct {
	fence      string
	discovery  *discovery // nil for a standalone Redis, which must write its append-only file before it replies
	node       redis.Options
	dial       redisurl.Dialer
	candidates candidates
	view       atomic.Pointer[view]
	stop       context.CancelFunc
	following  sync.WaitGroup
}

// Open follows the master that owns the key fence, which it writes to. A nil dial means the default.
func Open(address redisurl.Address, dial redisurl.Dialer, fence string) *Master {
	ctx, stop := context.WithCancel(context.Background())
	m := &Master{fence: fence, dial: dial, stop: stop}
	switch {
	case address.Sentinel != nil:
		m.discovery, m.node = sentinels(address.Sentinel)
	case address.Cluster != nil:
		m.discovery, m.node = clusterNodes(address.Cluster, fence)
	default:
		m.view.Store(&view{client: redisurl.Node(*address.Standalone, commandTimeout, dial)})
		return m
	}
	m.refresh(ctx)
	m.following.Go(func() {
		ticker := time.NewTicker(refreshEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				m.refresh(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return m
}

func (m *Master) refresh(ctx context.Context) {
	next := &view{seen: time.Now()}
	var err error
	if next.shard, err = m.discovery.ask(ctx); err != nil {
		return // the old view becomes stale, and then every replica must confirm
	}
	last := m.view.Load()
	if last == nil || last.master != next.master || !maps.Equal(last.replicas, next.replicas) {
		slog.Info("redis shard", "master", next.master, "replicas", next.replicas)
	}
	m.candidates.update(next.shard)
	if last != nil && last.master == next.master {
		next.client = last.client
		m.view.Store(next)
		return
	}
	options := m.node
	options.Addr = next.master
	next.client = redisurl.Node(options, commandTimeout, m.dial)
	if m.view.Store(next); last != nil {
		_ = last.client.Close() // ends the calls that still wait for the old master
	}
}

// Do runs commands on the master, once. What they read or write may yet be undone by a failover.
func (m *Master) Do(ctx context.Context, commands func(redis.Pipeliner)) error {
	return m.view.Load().run(ctx, commands)
}

// Confirmed is Do, but returns nil only if all that the commands read or wrote will survive the loss of any one node.
func (m *Master) Confirmed(ctx context.Context, commands func(redis.Pipeliner)) error {
	used := m.view.Load()
	if m.discovery == nil {
		return used.run(ctx, commands)
	}
	var before, after *redis.Cmd
	err := used.run(ctx, func(pipe redis.Pipeliner) {
		commands(pipe)
		before = pipe.Do(ctx, "ROLE")
		// WAIT covers only the last write of its own connection. The write to the fence key comes after every read, so
		// WAIT covers the reads too.
		pipe.Incr(ctx, m.fence)
		pipe.Do(ctx, "WAIT", max(len(m.candidates.required(used)), 1), waitTimeout.Milliseconds())
		after = pipe.Do(ctx, "ROLE") // WAIT says how many replicas have the write, but not which
	})
	if err != nil {
		return err
	}
	offset, _ := parseRole(before)
	_, acknowledged := parseRole(after)
	if now := m.view.Load(); now.master != used.master || !m.candidates.confirm(now, offset, acknowledged) {
		return ErrUnconfirmed
	}
	return nil
}

func (v *view) run(ctx context.Context, commands func(redis.Pipeliner)) error {
	if v == nil {
		return ErrNotSent
	}
	pipe := v.client.Pipeline()
	commands(pipe)
	results, err := pipe.Exec(ctx)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	if !errors.Is(err, redis.Nil) {
		return err
	}
	for _, result := range results { // an empty reply is no error, and must not hide one behind it
		if err := result.Err(); err != nil && !errors.Is(err, redis.Nil) {
			return err
		}
	}
	return nil
}

// Script runs a script as Confirmed does, and loads it if this node has never seen it.
func (m *Master) Script(ctx context.Context, script *redis.Script, keys []string, args ...any) (*redis.Cmd, error) {
	var result *redis.Cmd
	err := m.Confirmed(ctx, func(pipe redis.Pipeliner) { result = script.EvalSha(ctx, pipe, keys, args...) })
	if errors.Is(err, redis.ErrNoScript) || redis.HasErrorPrefix(err, "NOSCRIPT") {
		err = m.Confirmed(ctx, func(pipe redis.Pipeliner) { result = script.Eval(ctx, pipe, keys, args...) })
	}
	return result, err
}

// Listen passes on the messages of the channels that match pattern, until the connection breaks, the master is
// replaced or ctx ends.
func (m *Master) Listen(ctx context.Context, pattern string, receive func(message string)) error {
	v := m.view.Load()
	if v == nil {
		return ErrNotSent
	}
	subscription := v.client.PSubscribe(ctx, pattern)
	defer subscription.Close()
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for {
		message, err := subscription.ReceiveMessage(ctx)
		if err != nil {
			return err
		}
		receive(message.Payload)
	}
}

// Close stops following the master.
func (m *Master) Close() {
	m.stop()
	m.following.Wait()
	if m.discovery != nil {
		m.discovery.close()
	}
	if v := m.view.Load(); v != nil {
		_ = v.client.Close()
	}
}
