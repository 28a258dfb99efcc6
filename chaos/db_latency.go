package chaos

import "time"

var dbLatency = Kind{
	Name:   "db-latency",
	About:  "every reply from MySQL or PostgreSQL to the service is delayed by `lag`",
	length: 2 * time.Second,
	lag:    new(100 * time.Millisecond),
	on:     databases,
	needs:  aProxy,
	inject: delayReplies,
}
