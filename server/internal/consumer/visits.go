package consumer

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckillctl/server/internal/batch"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
)

const (
	visitsPerMessage = 1000
	visitsInterval   = 50 * time.Millisecond
)

// VisitLog buffers an API instance's visits until they are published.
type VisitLog chan sale.Visit

// NewVisitLog publishes until ctx ends.
func NewVisitLog(ctx context.Context, visits queue.Queue) VisitLog {
	log := make(VisitLog, 10*visitsPerMessage)
	go retry.Repeat(ctx, "publishing visits", visitsInterval, func(ctx context.Context) error {
		for len(log) > 0 {
			message, _ := json.Marshal(batch.Gather(<-log, log, visitsPerMessage)) // strings and numbers always encode
			if err := visits.Publish(ctx, message); err != nil {
				return err
			}
		}
		return nil
	})
	return log
}

// Record never blocks: it drops the visit if the buffer is full. A nil log records nothing.
func (log VisitLog) Record(item int64) {
	if log == nil {
		return
	}
	select {
	case log <- sale.Visit{ID: uuid.Must(uuid.NewV7()).String(), Item: item, At: time.Now().UnixMilli()}:
	default:
	}
}

func (c *Consumer) takeVisits(ctx context.Context, messages [][]byte) error {
	var visits []sale.Visit
	for _, message := range messages {
		var some []sale.Visit
		if json.Unmarshal(message, &some) == nil { // an unreadable visit is not worth an operator's time
			visits = append(visits, some...)
		}
	}
	for chunk := range slices.Chunk(visits, c.limiter.Burst()) {
		var stored int64
		err := retry.UntilSuccess(ctx, "storing visits", func() (err error) {
			if err = c.waitForOrders(ctx); err == nil {
				stored, err = c.Ledger.StoreVisits(ctx, chunk)
			}
			return err
		})
		if err == nil {
			err = c.throttle(ctx, queue.Visits, int(stored))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeInTurn stores the orders and visits of a shared queue in the order of their arrival.
func (c *Consumer) takeInTurn(ctx context.Context, messages [][]byte) error {
	for len(messages) > 0 {
		take, alike := c.takeOrders, 1
		if holdsVisits(messages[0]) {
			take = c.takeVisits
		}
		for alike < len(messages) && holdsVisits(messages[alike]) == holdsVisits(messages[0]) {
			alike++
		}
		if err := take(ctx, messages[:alike]); err != nil {
			return err
		}
		messages = messages[alike:]
	}
	return nil
}

// holdsVisits tells the two kinds of message apart: visits are a JSON array, and orders are JSON objects.
func holdsVisits(message []byte) bool { return bytes.HasPrefix(message, []byte("[")) }

// waitForOrders waits until the queue of orders is empty, if orders have priority. On a shared queue they cannot have
// it, since the visits would wait for themselves.
func (c *Consumer) waitForOrders(ctx context.Context) error {
	for c.Overload.OrdersFirst && !c.Overload.SharedQueue && c.Orders != nil {
		if waiting, err := c.Orders.Depth(ctx); err != nil || waiting == 0 {
			return err
		}
		time.Sleep(visitsInterval)
	}
	return nil
}
