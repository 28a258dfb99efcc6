package chaos

import (
	"time"

	"seckillctl/internal/service/part"
)

var serverPause = Kind{
	Name:   "server-pause",
	About:  "one API instance is paused with SIGSTOP",
	length: 2 * time.Second,
	on:     []part.Type{part.Server},
	needs:  aProcess,
	inject: pausePart,
}
