package invariant

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// noNegativeStock: no stock reading, sampled during the run or taken at the end, is below zero.
func noNegativeStock(f *facts) Result {
	var found evidence
	var lowest int64
	readings := 0
	look := func(store string, value int64, at time.Duration) {
		readings++
		if value < 0 {
			lowest = min(lowest, value)
			found.prove(Case{buyer: nobody, At: at, Detail: fmt.Sprintf("the stock in %s was %d", store, value)})
		}
	}
	for _, sample := range f.Samples {
		for _, store := range slices.Sorted(maps.Keys(sample.Stock)) {
			look(store, sample.Stock[store], sample.At)
		}
	}
	for _, reading := range f.audit.Stock {
		if reading.Error != "" {
			found.doubtf("%s could not be read: %s", reading.Name(), reading.Error)
		} else {
			look(reading.Name(), reading.Value, f.audit.At)
		}
	}
	if readings == 0 && len(f.audit.Stock) == 0 {
		return skipped("the target has no stock probe", addStockProbe)
	}
	return found.result("the stock went down to %d (%s below zero)", lowest, plural(found.count, "reading"))
}
