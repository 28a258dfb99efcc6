package chaos

import "time"

var anyKill = Kind{
	Name:      "kill",
	About:     "any part is killed and started again; of a Redis with replicas, the master",
	length:    2 * time.Second,
	needs:     aProcess,
	kills:     true,
	failsOver: true,
	inject:    killPart,
}
