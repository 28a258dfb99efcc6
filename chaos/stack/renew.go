package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/redis/go-redis/v9"

	"seckillctl/internal/service/part"
)

// CanRenew reports whether Renew knows how to empty all the stores of a reference stack.
func (s *Stack) CanRenew() bool {
	return s.Member(queuePart).Is == part.NATS && s.Member(ledgerPart).Is.IsSQL() && s.Gateway == nil
}

// Renew gives the reference stack a fresh sale with the same settings, far sooner than a new stack would.
func (s *Stack) Renew(ctx context.Context) error {
	for _, node := range append(slices.Clone(s.Servers), s.Worker) {
		node.Kill()
	}
	for _, node := range s.Redis.data {
		if err := s.Redis.Client(node).FlushAll(ctx).Err(); err != nil && !redis.IsReadOnlyError(err) {
			return err
		}
	}
	ledger, script := s.Member(ledgerPart), "DROP SCHEMA public CASCADE; CREATE SCHEMA public"
	if ledger.Is == part.MySQL {
		script = fmt.Sprintf("DROP DATABASE %s; CREATE DATABASE %[1]s", ledger.Database)
	}
	// A purge would keep the ids by which the broker drops a message that it has seen.
	remove := func(broker jetstream.JetStream, stream string) error { return broker.DeleteStream(ctx, stream) }
	if err := errors.Join(s.Member(queuePart).eachStream(ctx, remove), ledger.RunSQL(ctx, "renewal", script)); err != nil {
		return err
	}
	return s.startRoles(ctx)
}
