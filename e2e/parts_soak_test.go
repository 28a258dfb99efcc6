//go:build soak

package e2e

import (
	"flag"
	"fmt"
	"testing"
)

var rounds = flag.Int("rounds", 10, "how many times each fault meets the sound and the flawed service")

// TestSoakParts runs every fault case, a storm and the example again and again.
func TestSoakParts(t *testing.T) {
	for round := 1; round <= *rounds; round++ {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			for _, c := range faultCases {
				runInParallel(t, c.String()+"-sound", func(t *testing.T) { surviveInTurn(t, c) })
				runInParallel(t, c.String()+"-flawed", c.catchFlaw)
				if round == 1 {
					runInParallel(t, c.String()+"-without-fault", c.hideFlaw)
				}
			}
			runInParallel(t, "storm", func(t *testing.T) { surviveStorm(t, round) })
			runInParallel(t, "example", oversellInExample)
		})
	}
}

// hideFlaw shows that it takes the fault to catch the flaw.
func (c faultCase) hideFlaw(t *testing.T) {
	userWithFaultShop(t, c.stores, c.flaw).rehearseShop(exitPass, c.load(), 0, nil).wantSound()
}
