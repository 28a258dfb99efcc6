package reference

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"

	"seckillctl/server/internal/batch"
	"seckillctl/server/internal/master"
	"seckillctl/server/internal/sale"
)

const (
	maxBatch   = 256 // bounds how long one script call holds Redis
	maxWaiting = 16 * maxBatch
	soldOutFor = 200 * time.Millisecond // short, so that returned stock sells again

	breakerFailures = 5 // in a row, because a time window would miss calls that hang for longer than it
	breakerTimeout  = 100 * time.Millisecond
)

// Seller decides purchases. Requests that wait at the same moment share one script call and one WAIT.
type Seller struct {
	Stores
	work    time.Duration
	waiting chan *purchase
	breaker *gobreaker.TwoStepCircuitBreaker[struct{}]
	soldOut atomic.Bool
}

type purchase struct {
	order   sale.Order
	outcome sale.Outcome
	err     error
	done    chan struct{}
}

// NewSeller sells until ctx ends, which must be after the last Buy. work is a delay that simulates business logic.
func NewSeller(ctx context.Context, stores Stores, work time.Duration) *Seller {
	s := &Seller{Stores: stores, work: work, waiting: make(chan *purchase, maxWaiting)}
	s.breaker = gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:     breakerTimeout,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= breakerFailures },
		OnStateChange: func(_ string, from, to gobreaker.State) {
			if from == gobreaker.StateClosed || to == gobreaker.StateClosed {
				slog.Info("redis breaker", "state", to.String())
			}
		},
	})
	go func() {
		for {
			select {
			case first := <-s.waiting:
				s.decideBatch(ctx, batch.Gather(first, s.waiting, maxBatch))
			case <-ctx.Done():
				return
			}
		}
	}()
	return s
}

// SoldOut reports that Redis had no stock a moment ago.
func (s *Seller) SoldOut() bool { return s.soldOut.Load() }

// Buy refuses only when it is sure that Redis made no order.
func (s *Seller) Buy(_ context.Context, order sale.Order) (sale.Outcome, error) {
	time.Sleep(s.work)
	report, err := s.breaker.Allow()
	if err != nil {
		return sale.Unavailable, nil //nolint:nilerr // nothing was sent, so this is a definite refusal
	}
	p := &purchase{order: order, done: make(chan struct{})}
	s.waiting <- p
	<-p.done
	report(p.err)
	if errors.Is(p.err, master.ErrNotSent) {
		return sale.Unavailable, nil
	}
	return p.outcome, p.err
}

func (s *Seller) decideBatch(ctx context.Context, purchases []*purchase) {
	orders := make([]sale.Order, len(purchases))
	for i, p := range purchases {
		orders[i] = p.order
	}
	script, argument := buyScript, withinWindow
	if places := s.Settings.Overload.WaitingRoom.Size; places > 0 {
		script, argument = joinScript, strconv.Itoa(places)
	}
	outcomes, left, err := s.decide(ctx, script, argument, orders)
	if err == nil && left == 0 && s.soldOut.CompareAndSwap(false, true) {
		time.AfterFunc(soldOutFor, func() { s.soldOut.Store(false) })
	}
	for i, p := range purchases {
		if p.err = err; err == nil {
			p.outcome = outcomes[i]
		}
		close(p.done)
	}
	if err != nil {
		s.failWaiting()
	}
}

// failWaiting refuses the purchases that queued behind a failed call, because their own call could take as long to
// fail.
func (s *Seller) failWaiting() {
	for range len(s.waiting) {
		p := <-s.waiting
		p.err = master.ErrNotSent
		close(p.done)
	}
}
