package chaos

import (
	"context"
	"sync/atomic"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var partition = Kind{
	Name:   "partition",
	About:  "nothing crosses the links of any part; what was sent arrives when the fault ends",
	length: 2 * time.Second,
	needs:  anyLink,
	inject: func(_ context.Context, p *stack.Part, _ scenarios.Fault) (Injection, error) {
		// TCP sends lost packets again until they arrive, so a partition delays the bytes and loses none.
		healed, valves := make(chan struct{}), append(requests(p.Links()), replies(p.Links())...)
		var held atomic.Bool
		injection := tamperWith(p, valves, func(chunk stack.Chunk) ([]byte, bool) {
			held.Store(true)
			<-healed
			return chunk.Data, true
		})
		remove := injection.Heal
		injection.Confirm = confirmBy(p, &held)
		injection.Heal = func(ctx context.Context) error {
			close(healed)
			return remove(ctx)
		}
		return injection, nil
	},
}
