package chaos

import (
	"math/rand/v2"
	"slices"
	"time"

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

// drawStorm fills a storm's time with faults. It depends on the seed, the storm and the kinds that the stack can have.
// redis-wipe is left out, as it takes wins with it that no design can keep.
func drawStorm(storm scenarios.Fault, seed int64, parts scenarios.Stack) (faults []scenarios.Fault) {
	kinds := slices.DeleteFunc(kindsOn(parts), func(k Kind) bool { return k.Name == redisWipe.Name })
	random := rand.New(rand.NewPCG(uint64(seed), uint64(storm.At)))
	tenths := func(least, most int) time.Duration {
		return time.Duration(least+random.IntN(most-least+1)) * 100 * time.Millisecond
	}
	for at := storm.At.Std(); at < (storm.At + storm.For).Std(); {
		kind := kinds[random.IntN(len(kinds))]
		fault := scenarios.Fault{Kind: kind.Name, At: scenarios.Duration(at)}
		if kind.length > 0 {
			fault.For = scenarios.Duration(tenths(5, 20))
		}
		if kind.lag != nil {
			fault.Lag = new(scenarios.Duration(tenths(1, 4)))
		}
		faults = append(faults, fault)
		at += fault.For.Std() + stormPause + tenths(0, 5)
		if kind.failsOver && slices.Contains(replicatedTopologies, parts.Redis) {
			at += failoverTime
		}
	}
	return faults
}
