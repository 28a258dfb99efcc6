package rehearsal

import (
	"context"
	"errors"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service"
)

// Share is the part of the load that one generator sends: all of it, or a shard.
type Share interface {
	// Part says which. The generator of part 0 also watches the stores and the server's metrics.
	Part() history.Part
	// ReadyBy returns when the preparations must be over for a start that was set in advance, and the error if not.
	ReadyBy(startAt time.Time) (deadline time.Time, late error)
	// Buyers returns a test for the buyers whose requests this generator sends.
	Buyers(sale service.Sale) (own func(buyer int) bool, err error)
	// AwaitStart waits until the load is to begin, and returns the moment that is zero on the run's clock.
	AwaitStart(ctx context.Context, run *Recorder, sale service.Sale) time.Time
}

// WholeLoad is the Share of a generator that is alone.
type WholeLoad struct{}

func (WholeLoad) Part() history.Part { return history.Whole }

func (WholeLoad) ReadyBy(startAt time.Time) (time.Time, error) {
	return startAt, errors.New("the run was not ready by --start-at, so no load was sent; set a later start")
}

func (WholeLoad) Buyers(service.Sale) (func(int) bool, error) {
	return func(int) bool { return true }, nil
}

func (WholeLoad) AwaitStart(ctx context.Context, _ *Recorder, sale service.Sale) time.Time {
	wait.Sleep(ctx, time.Until(sale.LoadStart))
	return time.Now()
}
