package chaos

import (
	"bytes"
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
		// An acknowledgement is a publish. Sent to a subject that nobody hears, it is lost, and the rest flows on.
		ack, unheard := []byte("PUB $JS.ACK."), []byte("PUB lost.ack")
		blow := tamperWith([]*stack.Valve{s.Queue.Link.Requests}, func(chunk stack.Chunk) ([]byte, bool) {
			return bytes.ReplaceAll(chunk.Data, ack, unheard), bytes.Contains(chunk.Data, ack)
		})
		blow.Node = s.Queue.Name
		return blow, nil
	},
}
