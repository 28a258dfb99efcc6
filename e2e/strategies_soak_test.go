//go:build soak

package e2e

import (
	"flag"
	"testing"

	"seckillctl/server"
)

var tries = flag.Int("tries", 1, "how often each strategy's trials are run")

func TestSoakStrategies(t *testing.T) {
	for _, strategy := range server.Strategies() {
		for _, trial := range strategy.Trials {
			for range *tries {
				runTrial(t, strategy.Name, trial)
			}
		}
	}
}
