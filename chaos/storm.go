package chaos

import (
	"math/rand/v2"
	"slices"
	"time"

	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

// Storm is the kind that stands for faults drawn from the seed, one at a time.
const (
	Storm      = "storm"
	StormAbout = "faults drawn from the seed, one at a time"

	stormLength = 15 * time.Second
	// failoverTime is the room that a storm leaves for a promotion, and for the former master to catch up.
	failoverTime = 3 * time.Second
	stormPause   = time.Second
)

// drawStorm fills a storm's time with faults. It depends on the seed, the storm and the kinds that the parts can have.
// redis-wipe is left out, as it takes wins with it that no design can keep.
func drawStorm(storm scenarios.Fault, seed int64, kinds []Kind, parts []part.Spec) (faults []scenarios.Fault) {
	if named, found := part.Find(parts, storm.Part); found {
		named.Spare = false
		parts = []part.Spec{named}
	}
	kinds = slices.DeleteFunc(slices.Clone(kinds), func(k Kind) bool {
		return k.Name == redisWipe.Name || len(k.fitting(parts)) == 0
	})
	random := rand.New(rand.NewPCG(uint64(seed), uint64(storm.At)))
	tenths := func(least, most int) time.Duration {
		return time.Duration(least+random.IntN(most-least+1)) * 100 * time.Millisecond
	}
	for at := storm.At.Std(); len(kinds) > 0 && at < (storm.At+storm.For).Std(); {
		kind := kinds[random.IntN(len(kinds))]
		fitting := kind.fitting(parts)
		hit := fitting[0]
		if len(fitting) > 1 {
			hit = fitting[random.IntN(len(fitting))]
		}
		fault := scenarios.Fault{Kind: kind.Name, Part: hit.Name, At: scenarios.Duration(at)}
		if kind.length > 0 {
			fault.For = scenarios.Duration(tenths(5, 20))
		}
		if kind.lag != nil {
			fault.Lag = new(scenarios.Duration(tenths(1, 4)))
		}
		faults = append(faults, fault)
		at += fault.For.Std() + stormPause + tenths(0, 5)
		if kind.failsOver && hit.Start.IsReplicated() {
			at += failoverTime
		}
	}
	return faults
}
