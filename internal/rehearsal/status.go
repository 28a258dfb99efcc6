package rehearsal

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"seckillctl/internal/load"
	"seckillctl/internal/rehearsal/watch"
)

// loadStatus makes the display's text for the load. Its rate and p99 are those since the last call.
func loadStatus(meter *load.Meter, stores *watch.Watch) func() string {
	var last load.Progress
	var rate int64
	looked := time.Now()
	return func() string {
		now, over := meter.Look(), time.Since(looked)
		if over < 100*time.Millisecond && last.Done > 0 {
			// This is too short to measure: the last call comes right after a tick.
			now.P99 = last.P99
		} else {
			rate = int64(float64(now.Done-last.Done) / over.Seconds())
		}
		last, looked = now, time.Now()
		status := fmt.Sprintf("%s/s  won %s", humanize.Comma(rate), humanize.Comma(now.Won))
		if stock := stores.Latest().Stock; len(stock) > 0 {
			status += "  stock " + humanize.Comma(slices.Min(slices.Collect(maps.Values(stock))))
		}
		if now.P99 > 0 { // or no reply came
			status += fmt.Sprintf("  p99 %.1f ms", now.P99.Seconds()*1000)
		}
		if now.Errors > 0 {
			status += "  errors " + humanize.Comma(now.Errors)
		}
		return status
	}
}

func followUpStatus(meter *load.Meter) func() string {
	return func() string {
		now := meter.Look()
		return fmt.Sprintf("won %s  still queued %s", humanize.Comma(now.Won), humanize.Comma(now.Queued))
	}
}

// settleStatus shows how the ledger catches up: how fast it has stored since the phase began, and how long the oldest
// win that it lacks has waited.
func settleStatus(meter *load.Meter, watching *watch.Watch) func() string {
	first := watching.Latest()
	return func() string {
		var parts []string
		stores := watching.Latest()
		if stores.Orders != nil {
			parts = append(parts, "stored "+humanize.Comma(*stores.Orders))
			if first.Orders != nil && *stores.Orders > *first.Orders {
				rate := float64(*stores.Orders-*first.Orders) / (stores.At - first.At).Seconds()
				parts = append(parts, fmt.Sprintf("draining %s/s", humanize.Comma(int64(rate))))
			}
			if won, waiting := meter.NthWin(*stores.Orders + 1); waiting {
				parts = append(parts, fmt.Sprintf("order lag %.1f s", time.Since(won).Seconds()))
			}
		}
		if stores.Backlog != nil {
			parts = append(parts, "backlog "+humanize.Comma(*stores.Backlog))
		}
		return strings.Join(parts, "  ")
	}
}
