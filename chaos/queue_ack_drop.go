package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var queueAckDrop = Kind{
	Name:   "queue-ack-drop",
	About:  "the writer's acknowledgements are lost, so messages come twice",
	length: 2 * time.Second,
	link:   true,
	strike: func(_ context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) {
		blow := tamperWith([]*stack.Valve{s.Queue.Link.Requests}, s.LoseAcks)
		blow.Node = s.Queue.Name
		return blow, nil
	},
}
