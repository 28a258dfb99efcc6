package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var queueAckDrop = Kind{
	Name:   "queue-ack-drop",
	About:  "the order writer's acknowledgements are lost, so messages are delivered twice",
	length: 2 * time.Second,
	link:   true,
	inject: func(_ context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) {
		injection := tamperWith([]*stack.Valve{s.Queue.Link.Requests}, s.LoseAcks)
		injection.Node = s.Queue.Name
		return injection, nil
	},
}
