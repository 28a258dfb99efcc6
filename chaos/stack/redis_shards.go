package stack

import (
	"context"
	"fmt"
	"strconv"
)

// Redis returns the shard that holds the sale: that of SaleKey, or else the one whose master has taken the most writes.
func (p *Part) Redis(ctx context.Context) (*Redis, error) {
	if len(p.shards) == 1 {
		return p.shards[0], nil
	}
	if p.SaleKey != "" {
		return p.owning(ctx, p.SaleKey)
	}
	if found := p.busiest.Load(); found != nil { // all faults hit one shard
		return found, nil
	}
	var busiest *Redis
	var most int64
	for _, shard := range p.shards {
		if written := shard.written(ctx); written > most {
			busiest, most = shard, written
		}
	}
	if busiest == nil {
		return nil, fmt.Errorf("no node of %s answers", p.Name)
	}
	p.busiest.CompareAndSwap(nil, busiest)
	return p.busiest.Load(), nil
}

// written is the length of the shard's replication stream, as far as its running nodes know it.
func (r *Redis) written(ctx context.Context) (bytes int64) {
	for _, node := range r.Shard {
		if node.Awake() {
			info := r.Client(node).InfoMap(ctx, "replication") // a node that does not answer counts as 0
			offset, _ := strconv.ParseInt(info.Item("Replication", "master_repl_offset"), 10, 64)
			bytes = max(bytes, offset)
		}
	}
	return bytes
}

// Failovers returns a number that rises with each failover of a Redis that the sale uses.
func (s *Stack) Failovers(ctx context.Context) (sum int64, _ error) {
	for _, p := range s.members {
		for _, shard := range p.saleShards() {
			_, epoch, err := shard.Master(ctx)
			if err != nil {
				return 0, err
			}
			sum += epoch
		}
	}
	return sum, nil
}

// saleShards leaves out the shards that the reference server does not use if it sells one item, whose keys are all in
// one.
func (p *Part) saleShards() []*Redis {
	if p.stack.isReference && len(p.shards) > 1 && p.stack.options.Scenario.Sale.Items == nil {
		return []*Redis{p.stack.Redis}
	}
	return p.shards
}
