package chaos

import "time"

var anyPause = Kind{
	Name:      "pause",
	About:     "any part is paused; of a Redis with replicas, the master",
	length:    2 * time.Second,
	needs:     aProcess,
	failsOver: true,
	inject:    pausePart,
}
