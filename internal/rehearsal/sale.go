package rehearsal

import (
	"context"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load"
	"seckillctl/internal/rehearsal/watch"
	"seckillctl/internal/service"
	"seckillctl/internal/service/target"
)

// Sale is a sale that has started, with the generator that sends its buyers and the watch on its stores.
type Sale struct {
	*Recorder
	Clock history.Clock
	Watch *watch.Watch

	system      service.System
	generator   *load.Generator
	earlierWins int64 // that other generators saw
	downtime    downtime
}

// Earlier is where other generators have left a sale.
type Earlier struct {
	Clock   history.Clock
	NextSeq int64
	Wins    int64
}

// Resume takes over a sale whose load others have sent, in order to audit it. The system must have been started.
func Resume(ctx context.Context, run *Recorder, system service.System, earlier Earlier) *Sale {
	sale := &Sale{Recorder: run, Clock: earlier.Clock, system: system, earlierWins: earlier.Wins}
	sale.generator = load.New(run.Scenario, history.Whole, run.target, run.History, run.ID)
	sale.generator.Resume(earlier.Clock, earlier.NextSeq)
	sale.Watch = watch.New(ctx, run.target, run.History)
	sale.Watch.Stores(sale.Clock)
	return sale
}

// Script takes the place of Drive for a caller that sends each request itself, and reads the stores itself.
func (s *Sale) Script() (*load.Generator, *target.Target) {
	s.Watch.Stop()
	s.generator.Resume(s.Clock, 0)
	return s.generator, s.target
}

// Close ends the watch, and drops the generator's connections.
func (s *Sale) Close() {
	s.Watch.Stop()
	s.generator.Close()
}
