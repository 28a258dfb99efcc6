package reference

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/sale"
)

const (
	admitEvery = 20 * time.Millisecond
	ticketTTL  = 10 * time.Minute // once it is decided
)

// admit lets in those whose turn has come. Nobody learns an answer before the replicas hold it, so it needs no WAIT.
func (w *Worker) admit(ctx context.Context) error {
	keys, args := w.decideInput(w.Settings.Overload.WaitingRoom.Rate, maxBatch, int(ticketTTL.Seconds()))
	for {
		var admitted *redis.Cmd
		err := w.Redis.Do(ctx, func(pipe redis.Pipeliner) { admitted = admitScript.Eval(ctx, pipe, keys, args...) })
		if err != nil {
			return err
		}
		if count, _ := admitted.Int(); count < maxBatch {
			return nil
		}
	}
}

// Ticket returns the answer to a queued order, once the replicas hold it too.
func (s *Seller) Ticket(ctx context.Context, buyer, orderID string) (sale.Outcome, error) {
	var ticket *redis.StringCmd
	err := s.Redis.Confirmed(ctx, func(pipe redis.Pipeliner) {
		ticket = pipe.Get(ctx, s.Sale.Key("ticket:"+buyer+":"+orderID))
	})
	if err != nil || ticket.Val() == "" {
		return 0, err
	}
	return outcomeOf[ticket.Val()[0]], nil
}
