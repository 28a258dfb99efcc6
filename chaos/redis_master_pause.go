package chaos

import "time"

var redisMasterPause = Kind{
	Name:      "redis-master-pause",
	About:     "the Redis master is paused until after the failover, so that there are two masters",
	length:    2 * time.Second,
	on:        redisOnly,
	needs:     aProcess,
	failsOver: true,
	inject:    pausePart,
}
