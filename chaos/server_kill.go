package chaos

import (
	"time"

	"seckillctl/internal/service/part"
)

var serverKill = Kind{
	Name:   "server-kill",
	About:  "one API instance is killed",
	length: 2 * time.Second,
	on:     []part.Type{part.Server},
	needs:  aProcess,
	kills:  true,
	inject: killPart,
}
