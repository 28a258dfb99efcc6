package rehearsal

import (
	"context"

	"seckillctl/chaos"
	"seckillctl/internal/evidence/history"
)

// Drive is the second step. It sends the load and injects the faults, and returns when every fault is healed and the
// buyers have sent their follow-up requests.
func (s *Sale) Drive(ctx context.Context) {
	s.Display.Phase("load", s.Scenario.Length(), loadStatus(s.generator.Meter, s.Watch))
	awaitHealing := s.startFaults(ctx)
	s.generator.Run(ctx, s.Clock)
	awaitHealing()

	if s.target.Poll != nil || s.Scenario.Crowd.FollowsUp() {
		s.Display.Phase("follow up", 0, followUpStatus(s.generator.Meter))
	}
	s.generator.FollowUp(ctx, s.settleLimits(ctx).Timeout.Std())
}

// startFaults returns a function that waits until all the faults are healed.
func (s *Sale) startFaults(ctx context.Context) (awaitHealing func()) {
	schedule := s.system.Schedule(s.Scenario)
	if len(schedule) == 0 {
		return func() {}
	}
	runner := chaos.Runner{
		System: s.system, Clock: s.Clock, ReadyTimeout: s.Scenario.Settle.Timeout.Std(),
		Say: s.Display.Say, Wins: s.generator.Meter.Won,
		Record: func(fault history.Fault) {
			if s.History.Note(history.Event{Fault: &fault}); !fault.WasReady() {
				s.downtime.note(fault.Healed)
			}
		},
	}
	healed := make(chan struct{})
	go func() {
		defer close(healed)
		runner.Perform(ctx, schedule)
	}()
	return func() {
		select {
		case <-healed:
		default:
			s.Display.Phase("heal", 0, func() string { return "waiting for the faults to end" })
			<-healed
		}
	}
}
