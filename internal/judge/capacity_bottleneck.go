package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"seckillctl/internal/judge/phrase"
)

// The parts that can be the bottleneck.
const (
	GeneratorPart = "generator"
	ServerPart    = "server"
	RedisPart     = "redis"
	QueuePart     = "queue"
	LedgerPart    = "ledger"
	NoPart        = "none"
)

// nodeParts goes by the start of a node's name, and the first match counts. The worker's job is the ledger's writes.
var nodeParts = [][2]string{
	{"generator", GeneratorPart}, {"server", ServerPart}, {"nginx", ServerPart},
	{"nats", QueuePart}, {"rabbitmq", QueuePart}, {"kfake", QueuePart}, {"redis-streams", QueuePart},
	{"redis", RedisPart}, {"miniredis", RedisPart}, {"sentinel", RedisPart},
	{"worker", LedgerPart}, {"mysql", LedgerPart}, {"postgres", LedgerPart},
}

const (
	busyPercent = 60   // of a core, from which a part can be short of CPU
	fullShare   = 0.85 // of the machine's cores, or of the connections
)

// limitingStep is the step with the lowest rate that did not pass.
// No other step's report is kept, since one can hold a million buyers.
type limitingStep struct {
	CapacityStep
	report *Report
}

func (c *Capacity) keepEvidence(s CapacityStep, r *Report) {
	switch mean := r.ServiceTime.Mean; {
	case s.Result == Met && (c.quickestService == 0 || mean < c.quickestService):
		c.quickestService = mean
	case s.Result != Met && (c.limit.report == nil || s.QPS < c.limit.QPS):
		c.limit = limitingStep{s, r}
	}
}

// findBottleneck names the part that kept a step from passing, and says why.
func (c *Capacity) findBottleneck(s limitingStep) (part, note string) {
	r := s.report
	switch {
	case s.Result == Violated:
		return NoPart, "an invariant was violated before any part reached its limit"
	case r.exitSummaries(false) != nil:
		return ServerPart, s.Reason
	case r.Load.Bottleneck == GeneratorPart:
		return GeneratorPart, r.Load.BottleneckNote
	case float64(s.QPS)*c.quickestService.Seconds() >= fullShare*float64(r.Load.Connections):
		return GeneratorPart,
			fmt.Sprintf("%d connections cannot send faster when each reply takes %s; raise --connections",
				r.Load.Connections, c.quickestService)
	case c.ordersFellBehind(s):
		return r.orderPathBottleneck()
	case s.Result == Unjudged:
		return NoPart, "the step at the next higher rate was inconclusive: " + s.Reason
	case r.Run.Target != "":
		return ServerPart, "your service reached its limit, and seckillctl cannot see which part of it did: " + s.Reason
	}
	for _, m := range r.Diagnosis {
		pool := m.Labels["pool"]
		if m.Metric == "seckill_pool_exhausted_total" && m.Value > 0 && (pool == RedisPart || pool == LedgerPart) {
			return pool, m.String()
		}
	}
	return c.busiestPart(r)
}

func (c *Capacity) ordersFellBehind(s limitingStep) bool {
	r := s.report
	bound := float64(c.question.Scenario.Server.Overload.MaxBacklog)
	// Half the bound is enough, because the stores are not sampled at the same moment.
	full := r.Run.Target == "" && s.throttled() > 0 && bound > 0 && r.peakUnstored() >= bound/2
	return full || r.Orders.Backlog != nil && *r.Orders.Backlog > 0 ||
		slices.ContainsFunc(r.Thresholds, func(t Threshold) bool { return t.ID == "order_lag" && t.Status == Missed })
}

// peakUnstored is the most units that Redis had sold and the ledger had not.
func (r *Report) peakUnstored() (peak float64) {
	ledger, redis := r.Series.Stock[LedgerPart], r.Series.Stock[RedisPart]
	for i := range min(len(ledger), len(redis)) {
		if ledger[i] != nil && redis[i] != nil {
			peak = max(peak, *ledger[i]-*redis[i])
		}
	}
	return peak
}

func (r *Report) orderPathBottleneck() (part, note string) {
	if r.Run.Target != "" {
		return QueuePart, "buyers won faster than their orders were stored; " +
			"check your queue and the consumer that stores the orders"
	}
	for _, m := range r.Diagnosis {
		if m.Metric == queueDepth && !m.IsRoutine() {
			return LedgerPart, fmt.Sprintf("orders were stored too slowly: "+
				"up to %s messages waited in the queue for the order writer", amount(m.Value))
		}
	}
	return QueuePart, "orders were stored too slowly, and the delay came before they reached the order writer"
}

func (c *Capacity) busiestPart(r *Report) (part, note string) {
	cpu, total := map[string]float64{}, 0.0
	for node, percent := range r.Series.CPU {
		at := slices.IndexFunc(nodeParts, func(pair [2]string) bool { return strings.HasPrefix(node, pair[0]) })
		if at >= 0 {
			mean := r.DuringLoad(percent).Mean()
			cpu[nodeParts[at][1]], total = cpu[nodeParts[at][1]]+mean, total+mean
		}
	}
	parts := slices.SortedFunc(maps.Keys(cpu), func(a, b string) int {
		return cmp.Or(cmp.Compare(cpu[b], cpu[a]), cmp.Compare(a, b))
	})
	share := func(part string) string { return fmt.Sprintf("%s %.0f", part, cpu[part]) }
	shares := "CPU in % of a core: " + strings.Join(phrase.Each(parts, share), ", ")
	switch full := total >= fullShare*100*float64(c.question.Cores); {
	case full && cpu[GeneratorPart] >= total/3:
		return GeneratorPart, "all CPU cores were busy, and the generator used a third or more; " + shares
	case full:
		return parts[0], "all CPU cores were busy, and this part used the most; " + shares
	case len(parts) > 0 && cpu[parts[0]] >= busyPercent && parts[0] != GeneratorPart:
		return parts[0], "it was the busiest part; " + shares
	}
	return waitedFor(r.Run.Strategy),
		"no part was short of CPU, so buys were waiting in the part where this strategy decides who wins; " + shares
}

// waitedFor goes by the name, since that is all a report has of a design.
// Its first word says where the winner is decided.
func waitedFor(strategy string) string {
	switch family, _, _ := strings.Cut(strategy, "-"); family {
	case "db":
		return LedgerPart
	case "memory":
		return ServerPart
	}
	return RedisPart
}
