package chaos

import (
	"time"

	"seckillctl/internal/service/part"
)

var queueKill = Kind{
	Name:      "queue-kill",
	About:     "the broker is killed, and restarts with the data on its disk",
	length:    2 * time.Second,
	on:        brokers,
	alsoOn:    []part.Type{part.Redis, part.Other},
	needs:     aProcess,
	kills:     true,
	failsOver: true,
	inject:    killPart,
}
