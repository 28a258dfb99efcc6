//go:build soak

package e2e

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"
)

var repeats = flag.Int("repeats", 20, "how many runs of the starter scenario for each window")

// TestSoakStarter repeats the starter scenario. A race of 1 ms must be caught every time, and a sound shop must pass
// every time. The figure for 0.1 ms, and how close together the burst arrived, are only reported.
func TestSoakStarter(t *testing.T) {
	const left, clicks, returning, burst = 10, 2, 4, 240
	stocks := []int{100, 10, 1, 357, 1000}
	for _, window := range []time.Duration{time.Millisecond, 100 * time.Microsecond, 0} {
		t.Run(fmt.Sprint(window), func(t *testing.T) {
			t.Parallel()
			exits := map[int]int{}
			var spreads []time.Duration
			for i := range *repeats {
				shop := &racyShop{stock: stocks[i%len(stocks)], stockWindow: window}
				u, command := starterFor(t, shop)
				run := u.start(command...)
				_ = run.command.Wait()
				exit := run.command.ProcessState.ExitCode()
				if exits[exit]++; exit == exitFail {
					u.wantInvariant("no-oversell", "violated")
				}
				if window == 0 && exit != exitPass || window == time.Millisecond && exit != exitFail {
					t.Errorf("with %d units the run exited with %d\n%s", shop.stock, exit, &run.stdout)
				}
				shop.mu.Lock()
				earlier := clicks * max(shop.stock-left, min(shop.stock-1, 1))
				earlier += min(earlier, returning)
				arrivals := shop.checks[earlier:][:burst]
				shop.mu.Unlock()
				spreads = append(spreads, arrivals[burst-1].Sub(arrivals[0]))
			}
			slices.Sort(spreads)
			t.Logf("%d of %d runs failed and %d passed; the burst arrived within %s (%s to %s)",
				exits[exitFail], *repeats, exits[exitPass],
				spreads[len(spreads)/2], spreads[0], spreads[len(spreads)-1])
		})
	}
}
