package intake

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckillctl/server/internal/batch"
	"seckillctl/server/internal/outage"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/sale"
)

const (
	visitsPerMessage = 1000
	visitsRest       = 50 * time.Millisecond
)

// VisitLog is an API instance's end of the visits' lane.
type VisitLog chan sale.Visit

// NewVisitLog publishes until ctx ends.
func NewVisitLog(ctx context.Context, lane queue.Queue) VisitLog {
	log := make(VisitLog, 10*visitsPerMessage)
	go outage.Repeat(ctx, "publishing visits", visitsRest, func(ctx context.Context) error {
		for len(log) > 0 {
			message, _ := json.Marshal(batch.Gather(<-log, log, visitsPerMessage)) // strings and numbers always encode
			if err := lane.Publish(ctx, message); err != nil {
				return err
			}
		}
		return nil
	})
	return log
}

// Record never waits: a visit is dropped sooner than a reader is held up. A nil log records nothing.
func (log VisitLog) Record(item int64) {
	if log == nil {
		return
	}
	select {
	case log <- sale.Visit{ID: uuid.Must(uuid.NewV7()).String(), Item: item, At: time.Now().UnixMilli()}:
	default:
	}
}

func (in *Intake) takeVisits(ctx context.Context, messages [][]byte) error {
	var visits []sale.Visit
	for _, message := range messages {
		var some []sale.Visit
		if json.Unmarshal(message, &some) == nil { // an unreadable visit is not worth an operator's time
			visits = append(visits, some...)
		}
	}
	for chunk := range slices.Chunk(visits, in.pace.Burst()) {
		var stored int64
		err := outage.WaitOut(ctx, "storing visits", func() (err error) {
			if err = in.giveWay(ctx); err == nil {
				stored, err = in.Ledger.StoreVisits(ctx, chunk)
			}
			return err
		})
		if err == nil {
			err = in.rest(ctx, queue.Visits, int(stored))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// giveWay waits until no order does.
func (in *Intake) giveWay(ctx context.Context) error {
	for in.Overload.OrdersFirst && in.Orders != nil {
		if waiting, err := in.Orders.Depth(ctx); err != nil || waiting == 0 {
			return err
		}
		time.Sleep(visitsRest)
	}
	return nil
}
