//go:build soak

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	seeds     = flag.Int("seeds", 100, "how many storms")
	layouts   = flag.String("redis", "sentinel,cluster", "the topologies to take in turn")
	firstSeed = flag.Int("first", 1, "the seed of the first")
)

// TestSoak runs seeded storms on each topology in turn, and keeps the run folder of any that does not pass.
func TestSoak(t *testing.T) {
	topologies := strings.Split(*layouts, ",")
	parent, err := filepath.Abs(filepath.Join("..", "runs", time.Now().Format("20060102-150405")+"-soak"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(parent) }) // only if it is empty
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		topology := topologies[seed%len(topologies)]
		name := fmt.Sprintf("seed-%d-%s", seed, topology)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, out := userWithRedis(t), filepath.Join(parent, name)
			t.Cleanup(func() {
				if t.Failed() {
					t.Log("the run is kept in", out)
				} else {
					u.must(os.RemoveAll(out))
				}
			})
			u.run(exitPass, "chaos", "storm", "--seed", fmt.Sprint(seed), "--redis", topology, "--out", out)
		})
	}
}
