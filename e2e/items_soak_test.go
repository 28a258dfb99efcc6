//go:build soak

package e2e

import (
	"fmt"
	"testing"
)

func TestSoakItemsAndRepeatsThroughAMasterKill(t *testing.T) {
	for _, scenario := range []string{"hot-item", "repeats"} {
		for _, topology := range []string{"standalone", "sentinel", "cluster"} {
			for seed := 1; seed <= 5; seed++ {
				t.Run(fmt.Sprint(scenario, "/", topology, "/", seed), func(t *testing.T) {
					u := userWithRedis(t)
					u.run(exitPass, "chaos", u.untimed(scenario), "--redis", topology, "--seed", fmt.Sprint(seed),
						"--fault", "redis-master-kill@300ms+1s").result().wantNoneMissing().wantLanded()
				})
			}
		}
	}
}
