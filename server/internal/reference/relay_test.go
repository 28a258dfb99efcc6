package reference

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

// unconfirming stores what is published, but gives up before it can say so.
type unconfirming struct {
	queue.Queue
	giveUp context.CancelFunc
}

func (q unconfirming) Publish(ctx context.Context, messages ...[]byte) error {
	defer q.giveUp()
	return errors.Join(q.Queue.Publish(ctx, messages...), errors.New("no confirmation"))
}

func TestAnUnconfirmedEntryIsRelayedAgainAndStoredOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	worker := s.newWorker()
	o := order("9007199254740993", `a "quoted"/买家`+"\n", 2)
	s.expect(o, sale.Won)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := (&Worker{Stores: s.Stores, Queue: unconfirming{worker.Queue, cancel}}).relay(ctx); err == nil {
		t.Fatal("the relay reported no failure")
	}
	testbed.Equal(t, "outbox", s.outboxLength(), 1)

	s.run(worker)
	s.awaitDrained(worker)
	testbed.Equal(t, "status", s.status(o.Buyer), sale.Status{OrderID: o.ID, Stored: true})
	testbed.Equal(t, "stock in the ledger", s.state().Stock, 3)
	testbed.Equal(t, "parked", len(s.parked()), 0)
}

func TestABadMessageBlocksNoOther(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	worker := s.newWorker()
	testbed.Must(t, worker.Queue.Publish(t.Context(), []byte("not JSON"), []byte("not JSON"),
		[]byte(`{"sale":1,"epoch":1,"orders":[{"id":"b","buyer":"bob","quantity":-1}]}`)))
	s.expect(order("a", "ann", 1), sale.Won)
	s.run(worker)
	s.awaitDrained(worker)
	testbed.Equal(t, "status", s.status("ann"), sale.Status{OrderID: "a", Stored: true})
	testbed.Equal(t, "parked", len(s.parked()), 2)
}

func TestPackSplitsOnlyBetweenEntries(t *testing.T) {
	t.Parallel()
	document := strings.Repeat("x", messageBytes/2)
	entries := make([]redis.XMessage, 5)
	for i := range entries {
		entries[i].Values = map[string]any{"message": document}
	}
	messages := pack(entries)
	testbed.Equal(t, "messages", len(messages), 3)
	for i, lines := range []int{2, 2, 1} {
		if !bytes.Equal(messages[i], bytes.Repeat([]byte(document+"\n"), lines)) {
			t.Errorf("message %d is not %d whole lines", i, lines)
		}
	}
}
