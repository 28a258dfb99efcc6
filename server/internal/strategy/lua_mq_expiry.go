package strategy

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/wait"
	"seckillctl/server/internal/sale"
)

// expire is the scheduled job of the usual tutorial. It runs on every instance at the same clock times, as cron does.
func (s *luaSeller) expire(ctx context.Context) {
	every := s.Settings.Orders.SweepEvery.Std()
	for wait.Sleep(ctx, time.Until(time.Now().Truncate(every).Add(every))) {
		unpaid, err := s.Ledger.Overdue(ctx, s.Sale.ID)
		if err == nil && len(unpaid) > 0 {
			time.Sleep(s.Work) // a payment can land here, and another instance can find the same orders
			if err = s.Ledger.EndUnchecked(ctx, s.Sale.ID, unpaid); err == nil {
				err = s.restock(ctx, unpaid)
			}
		}
		if err != nil {
			slog.Warn("expiry failed", "error", err)
		}
	}
}

func (s *luaSeller) Cancel(ctx context.Context, orderID string) error {
	cancelled, err := s.Ledger.End(ctx, s.Sale.ID, []sale.Order{{ID: orderID}}, sale.Cancelled)
	if err != nil || len(cancelled) == 0 {
		return err
	}
	if err := s.Ledger.MarkRestocked(ctx, s.Sale.ID, cancelled); err != nil {
		return err
	}
	return s.restock(ctx, cancelled)
}

func (s *luaSeller) restock(ctx context.Context, orders []sale.Order) error {
	_, err := s.Redis().Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for _, order := range orders {
			pipe.IncrBy(ctx, s.key(s.Sale, "stock"), order.Quantity)
			pipe.Del(ctx, s.key(s.Sale, "claim:"+order.Buyer))
		}
		return nil
	})
	return err
}

func (s *luaSeller) Status(ctx context.Context, buyer string) (sale.Status, error) {
	status, err := s.baseSeller.Status(ctx, buyer)
	if err != nil || status.Stored {
		return status, err
	}
	status.OrderID, err = s.Redis().Get(ctx, s.key(s.Sale, "claim:"+buyer)).Result()
	if errors.Is(err, redis.Nil) {
		err = nil
	}
	return status, err
}
