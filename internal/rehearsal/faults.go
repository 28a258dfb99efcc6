package rehearsal

import (
	"context"

	"seckillctl/chaos"
	"seckillctl/internal/evidence/history"
)

// startFaults sets the scenario's faults going. The function that it returns waits until all are healed.
func (r *rehearsal) startFaults(ctx context.Context) (wait func()) {
	if !r.leads() {
		return func() {}
	}
	run := chaos.Run{
		Victim: r.victim, Clock: r.clock, Patience: r.Scenario.Settle.Timeout.Std(), Say: r.Display.Say, Wins: r.generator.Meter.Won,
		Record: func(fault history.Fault) {
			if r.history.Note(history.Event{Fault: &fault}); !fault.WasReady() {
				r.downtime.note(fault.Healed)
			}
		},
	}
	schedule := chaos.Schedule
	if r.stack == nil {
		schedule = chaos.ScheduleOwn
	}
	healed := make(chan struct{})
	go func() {
		defer close(healed)
		run.Perform(ctx, schedule(r.Scenario))
	}()
	return func() {
		select {
		case <-healed:
		default:
			if len(r.Scenario.Faults) > 0 {
				r.Display.Phase("heal", 0, func() string { return "waiting for the faults to end" })
			}
			<-healed
		}
	}
}

// checkStack looks for what would make the bundled stack's evidence worthless.
func (r *rehearsal) checkStack(ctx context.Context) error {
	if r.stack == nil {
		return nil
	}
	if r.bundled.FailedOverUnasked(ctx) {
		r.doubt("Redis failed over when no fault had ordered it; the machine is probably too busy")
	}
	return r.stack.CheckDisk()
}
