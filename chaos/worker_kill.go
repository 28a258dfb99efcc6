package chaos

import (
	"time"

	"seckillctl/internal/service/part"
)

var workerKill = Kind{
	Name:   "worker-kill",
	About:  "the worker, which stores the orders, is killed",
	length: 2 * time.Second,
	on:     []part.Type{part.Worker},
	needs:  aProcess,
	kills:  true,
	inject: killPart,
}
