package scenarios

import (
	"maps"
	"slices"
	"time"

	"seckillctl/internal/platform/input"
)

// The highest rate that a stage may ask for, the largest crowd, and the longest load.
const (
	MaxQPS    = 10_000_000
	MaxUsers  = 10_000_000
	MaxLength = 24 * time.Hour
)

// Limits, well above what one machine can rehearse.
const (
	maxStock       = 1_000_000_000
	maxClicks      = 1_000
	maxQuantity    = 1_000_000
	maxBurst       = 100_000_000
	maxStages      = 64
	maxConnections = 50_000
	maxServers     = 32
	maxTimeout     = time.Hour
)

// Validate records in source every value that is out of range or contradicts another.
// Names that belong to other packages (strategies, topologies, faults) are left to them.
func (s Scenario) Validate(source *input.Source) {
	s.Sale.Validate(source)
	s.validateCrowd(source)
	within(source, "client.connections", s.Client.Connections, 1, maxConnections)
	within(source, "client.timeout", s.Client.Timeout.Std(), time.Millisecond, maxTimeout)
	within(source, "stack.servers", s.Stack.Servers, 1, maxServers)
	within(source, "stack.work", s.Stack.Work.Std(), 0, time.Minute)
	within(source, "settle.timeout", s.Settle.Timeout.Std(), time.Second, MaxLength)
	within(source, "settle.quiet", s.Settle.Quiet.Std(), 500*time.Millisecond, MaxLength)

	if s.Sale.Stock > 0 && s.Crowd.Quantity.Min > s.Sale.Stock {
		source.Problemf("crowd.quantity",
			"every buyer wants more than the stock of %d, so nobody can win; lower it", s.Sale.Stock)
	}
	if s.Client.Connections > 0 && s.Crowd.Clicks > s.Client.Connections {
		source.Problemf("crowd.clicks",
			"%d clicks at once need as many connections, and there are %d; raise --connections",
			s.Crowd.Clicks, s.Client.Connections)
	}
	if s.Sale.Opens > 0 && s.Sale.Opens.Std() >= s.Length() && !s.followsStock() {
		source.Problemf("sale.opens",
			"the sale opens at %s, but the load ends at %s; open earlier or lengthen the load",
			s.Sale.Opens, s.Length())
	}
	s.Server.Validate(source, "server.")
	s.Thresholds.validate(source, "thresholds")
	s.validateLoad(source)
}

func (s Scenario) validateLoad(source *input.Source) {
	if len(s.Load) > maxStages {
		source.Problemf("load", "%d stages are more than the limit of %d", len(s.Load), maxStages)
		return
	}
	sends := false
	for i, stage := range s.Load {
		key := input.Item("load", i)
		stage.validate(source, key)
		if limits := stage.Thresholds; limits != nil {
			limits.validate(source, key+".thresholds")
			if limits.PeopleRefused != nil || limits.BotWins != nil {
				source.Problemf(key+".thresholds",
					"people_refused and bot_wins are for the whole run; move them to the scenario's thresholds")
			}
			if limits.MinRate != nil && !stage.Rated() {
				source.Problemf(key+".thresholds.min_rate", "this stage has no planned rate; remove min_rate")
			}
		}
		if stage.UntilLeft != nil && slices.ContainsFunc(s.Load[:i], Stage.followsStock) {
			source.Problemf(key+".until_left", "only one stage can have until_left; give this one a length with for")
		}
		sends = sends || stage.QPS != 0 || stage.Requests() > 0
		if stage.QPS == MaxRate && len(s.Load) > 1 {
			source.Problemf(key+".qps", "max must be the only stage, since it has no schedule for others to follow")
		}
	}
	if !sends {
		source.Problemf("load", "no stage sends a request; give one a qps or a burst above 0")
	}
	if s.Length() > MaxLength {
		source.Problemf("load", "the stages last %s, more than the limit of %s", s.Length(), MaxLength)
	}
}

func (s Stage) validate(source *input.Source, key string) {
	within(source, key+".timeout", s.Timeout.Std(), 0, maxTimeout)
	within(source, key+".for", s.For.Std(), 0, MaxLength)
	within(source, key+".burst", s.Burst, 0, maxBurst)
	switch {
	case s.Returning && s.Burst == 0:
		source.Problemf(key+".returning", "only a burst can have returning buyers, as in {burst: 4, returning: true}")
	case s.UntilLeft != nil && (s.QPS <= 0 || s.To != nil || s.For != 0 || s.Burst != 0):
		source.Problemf(key, "until_left goes with a constant rate and replaces for, as in {qps: 1000, until_left: 10}")
	case s.UntilLeft != nil:
		within(source, key+".qps", int(s.QPS), 1, MaxQPS)
	case s.Burst > 0 && (s.QPS != 0 || s.To != nil || s.For != 0):
		source.Problemf(key, "a burst is sent all at once and takes no qps, to or for; move those to a separate stage")
	case s.Burst > 0:
	case s.For == 0:
		source.Problemf(key, "the stage has no length; add for, as in {qps: 1000, for: 10s}, or make it a burst")
	case s.QPS == MaxRate && s.To != nil:
		source.Problemf(key+".to", "max cannot ramp; remove to, or give qps a number")
	case s.QPS != MaxRate:
		within(source, key+".qps", max(int(s.QPS), s.EndQPS()), 0, MaxQPS)
		if s.QPS > 0 && s.Requests() == 0 {
			source.Problemf(key, "%s per second for %s is less than one request; raise qps or for", s.QPS, s.For)
		}
	}
}

// outcomes are the names of history's outcomes, which this package does not import. A test keeps them alike.
var outcomes = []string{"won", "queued", "sold_out", "duplicate", "throttled", "closed", "rejected", "unknown"}

func (t Thresholds) validate(source *input.Source, key string) {
	for _, name := range slices.Sorted(maps.Keys(t.Outcomes)) {
		if !slices.Contains(outcomes, name) {
			source.Problemf(key+".outcomes."+name, "%s", input.Unknown("outcome", name, outcomes))
		}
	}
}

func within[N int | time.Duration](source *input.Source, key string, value, least, most N) {
	if value < least || value > most {
		source.Problemf(key, "%v is out of range; use %v to %v", value, least, most)
	}
}
