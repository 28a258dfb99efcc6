package shards

import (
	"cmp"
	"context"
	"errors"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/target"
)

const askEvery = 10 * time.Millisecond

// ReadDate asks the target for its time, in whole seconds.
type ReadDate func(ctx context.Context, deadline time.Time) (time.Time, error)

// WatchTicks notes when the target's second turns, until a moment on the clock. The turn came after the last request
// that got the old second was sent, and before the first reply with the new one arrived. It fails if it saw none.
func WatchTicks(ctx context.Context, read ReadDate, clock history.Clock, until time.Duration) ([]history.Tick, error) {
	var ticks []history.Tick
	var failure error
	var last *history.Tick
	for ; clock.Now() < until && ctx.Err() == nil; time.Sleep(askEvery) {
		sent := clock.Now()
		date, err := read(ctx, clock.Start.Add(until))
		switch {
		case errors.Is(err, target.ErrNoDate):
			return nil, err
		case err != nil:
			failure = cmp.Or(failure, err)
			continue
		case last != nil && date.Unix() < last.Second:
			return nil, errors.New("the target's Date header ran backwards, as it does when several servers answer on one connection")
		case last != nil && date.Unix() > last.Second:
			ticks = append(ticks, history.Tick{Second: date.Unix(), After: last.After, By: clock.Now()})
		}
		last = &history.Tick{Second: date.Unix(), After: sent}
	}
	if ticks == nil {
		return nil, cmp.Or(failure, errors.New("the target's Date header was not seen to change"))
	}
	return ticks, nil
}
