package chaos

import (
	"time"

	"seckillctl/internal/service/part"
)

var queuePause = Kind{
	Name:      "queue-pause",
	About:     "the broker is paused with SIGSTOP",
	length:    2 * time.Second,
	on:        brokers,
	alsoOn:    []part.Type{part.Redis, part.Other},
	needs:     aProcess,
	failsOver: true,
	inject:    pausePart,
}
