//go:build soak

package e2e

import (
	"flag"
	"fmt"
	"testing"
)

var hunts = flag.Int("hunts", 10, "how many hunts in each flawed shop and each sound one")

func TestSoakHunt(t *testing.T) {
	for round := range *hunts {
		for _, c := range flawCases {
			t.Run(fmt.Sprint(c, "-", round), func(t *testing.T) {
				t.Parallel()
				c.wantFound(t)
			})
		}
		for _, shop := range soundShops {
			t.Run(fmt.Sprint(shop, "-", round), func(t *testing.T) {
				t.Parallel()
				shop.wantPass(t)
			})
		}
	}
}
