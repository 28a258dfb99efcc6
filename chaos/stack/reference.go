package stack

import (
	"context"
	"fmt"

	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

// The names of the reference stack's parts. Its API instances are server-1, server-2 and so on.
const (
	redisPart   = "redis"
	queuePart   = "queue"
	ledgerPart  = "ledger"
	workerPart  = "worker"
	gatewayPart = "gateway"
)

// ReferenceParts lists the parts of the reference stack that a scenario chooses.
func ReferenceParts(chosen scenarios.Stack) []part.Spec {
	store := func(name, is string, topology part.Topology) part.Spec {
		return part.Spec{Name: name, Is: part.Type(is), Start: topology, Called: is != string(part.SQLite)}.WithAccount()
	}
	role := func(name string, is part.Type) part.Spec {
		return part.Spec{Name: name, Is: is, Run: "seckillctl serve", InService: true, Calls: true}
	}
	parts := []part.Spec{
		store(redisPart, string(part.Redis), part.Topology(chosen.Redis)), store(queuePart, chosen.Queue, part.Standalone),
		store(ledgerPart, chosen.DB, part.Standalone), role(workerPart, part.Worker),
	}
	for i := range min(chosen.Servers, mostServers) {
		server := role(fmt.Sprintf("server-%d", i+1), part.Server)
		server.Spare = i > 0
		parts = append(parts, server)
	}
	if chosen.Gateway == string(part.Nginx) {
		parts = append(parts, part.Spec{Name: gatewayPart, Is: part.Nginx, Start: part.Standalone, InService: true})
	}
	return parts
}

// mostServers is far above what a valid scenario has, and bounds the list for one that has not been checked yet.
const mostServers = 1000

// Start starts the reference stack, and returns once its server is ready for buyers. If it fails, it leaves nothing
// running.
func Start(ctx context.Context, options Options) (*Stack, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	onCrash := options.OnCrash
	options.OnCrash = func(err error) {
		abort(err)
		onCrash(err)
	}
	s, err := New(options, ReferenceParts(options.Scenario.Stack))
	if err != nil {
		return nil, err
	}
	redis, queue, ledger := s.Member(redisPart), s.Member(queuePart), s.Member(ledgerPart)
	s.isReference, redis.SaleKey = true, options.StockKey
	if err = s.startOwnStores(ctx); err == nil {
		s.Queue, s.LoseAcks = queue.Node(), queue.AckLoser()
		if ledger.HasProcess() {
			s.DB = ledger.Node()
		}
		s.Redis, err = redis.Redis(ctx)
	}
	if err == nil {
		err = s.startServer(ctx)
	}
	if err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}
