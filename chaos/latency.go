package chaos

import "time"

var anyLatency = Kind{
	Name:   "latency",
	About:  "every reply on the links of any part is delayed by `lag`",
	length: 2 * time.Second,
	lag:    new(100 * time.Millisecond),
	needs:  anyLink,
	inject: delayReplies,
}
