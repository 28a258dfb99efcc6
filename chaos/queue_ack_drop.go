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
	on:     brokers,
	alsoOn: redisOnly,
	needs:  aProxy,
	inject: func(_ context.Context, p *stack.Part, _ scenarios.Fault) (Injection, error) {
		return tamperWith(p, requests(p.Links()), p.AckLoser()), nil
	},
}
