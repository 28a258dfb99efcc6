package judge

import (
	"fmt"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/measure"
	"seckillctl/internal/judge/phrase"
	"seckillctl/scenarios"
)

const maxErrorGroups = 20

func (a *analysis) runInfo() RunInfo {
	info := RunInfo{
		ID: a.Run.ID, Scenario: a.Scenario.Name, About: a.Scenario.About, Target: a.Run.Target,
		Started: a.Clock.Start, Version: a.Run.Version, Parts: a.Run.Parts, Emulated: a.Run.Emulated,
		Audited: a.Audited, TargetDown: a.Audit.Down, Repeat: a.Run.Repeat,
		Machine: a.Run.Machine, Settings: a.settings(), Checksum: a.Checksum,
	}
	if info.Target == "" {
		info.Strategy, info.Work = a.Scenario.Stack.Strategy, ms(a.Scenario.Stack.Work.Std())
	}
	return info
}

func (a *analysis) loadFigures() LoadFigures {
	total := &a.figures.Total
	side, note := measure.Neither, ""
	if a.Generator != nil {
		side, note = a.figures.Bottleneck(a.generator, a.rate)
	}
	return LoadFigures{
		Scheduled: total.Scheduled(), Sent: total.Sent(), NotSent: total.Outcomes[history.NotSent],
		TargetQPS: oneDecimal(a.rate.Target), AchievedQPS: oneDecimal(a.rate.Achieved),
		Buyers: a.figures.Buyers, Connections: a.generator.Connections,
		Duration: ms(a.generator.Ended), GeneratorCPU: ms(a.generator.CPU),
		Bottleneck: string(side), BottleneckNote: note,
	}
}

func (a *analysis) stageFigures() []StageFigures {
	stages := make([]StageFigures, len(a.Scenario.Load))
	for i, stage := range a.Scenario.Load {
		tally := &a.figures.Stages[i]
		stages[i] = StageFigures{
			Shape: shape(stage), Scheduled: tally.Scheduled(), NotSent: tally.Outcomes[history.NotSent],
			TargetQPS: oneDecimal(a.stageRates[i].Target), AchievedQPS: oneDecimal(a.stageRates[i].Achieved),
			Outcomes: outcomeCounts(tally), Latency: summarise(tally.AllLatency()),
			LatencyByOutcome: latencyByOutcome(tally),
		}
	}
	return stages
}

func (a *analysis) stockFigures() StockFigures {
	sale := a.Run.Sale
	stock := StockFigures{Initial: int64(sale.Stock), Remaining: map[string]int64{}}
	var sold map[string]int64
	if a.Audit.Orders.Readable() {
		sold = sale.Sold(a.Audit.Orders)
	}
	if sold != nil && sale.AtPayment {
		stock.Paid = new(int64)
		for _, units := range sold {
			*stock.Paid += units
		}
	}
	if sale.Items() != nil {
		stock.Items = map[string]ItemFigures{}
	}
	for _, item := range sale.Items() {
		stock.Items[item.ID] = ItemFigures{int64(item.Stock), sold[item.ID], map[string]int64{}}
	}
	for _, reading := range a.Audit.Stock {
		stock.Remaining[reading.Store] += reading.Value
		if item, listed := stock.Items[reading.Item]; listed && reading.Error == "" {
			item.Remaining[reading.Store] = reading.Value
		}
	}
	for _, reading := range a.Audit.Stock {
		if reading.Error != "" {
			delete(stock.Remaining, reading.Store)
		}
	}
	return stock
}

func (a *analysis) orderFigures() OrderFigures {
	orders := OrderFigures{
		Read: a.Audit.Orders.Readable(), Won: int64(len(a.findings.Wins)),
		Missing: int64(a.findings.Missing), Recovered: int64(a.findings.Recovered),
	}
	if orders.Read {
		orders.Stored = int64(len(a.Audit.Orders.Rows))
		orders.Live, orders.LiveUnits = a.Audit.Orders.Live()
	}
	if backlog := a.Audit.Backlog; backlog != nil && backlog.Error == "" {
		orders.Backlog = &backlog.Value
	}
	if a.flow.Lag != nil && orders.Missing == 0 { // no time bounds the wait of a win that never arrived
		orders.Lag = new(ms(*a.flow.Lag))
	}
	return orders
}

func (a *analysis) errorGroups() []ErrorGroup {
	groups := []ErrorGroup{}
	for _, group := range a.figures.Errors[:min(len(a.figures.Errors), maxErrorGroups)] {
		groups = append(groups, ErrorGroup{
			Count: group.Count, Action: group.Asked(), Outcome: group.Outcome.String(),
			Cause: group.Cause.String(), Status: group.Status, Reply: group.Example,
		})
	}
	return groups
}

func shape(stage scenarios.Stage) string {
	switch {
	case stage.Returning:
		return phrase.Comma(stage.Burst) + " returning"
	case stage.Burst > 0:
		return phrase.Comma(stage.Burst) + " at once"
	case stage.QPS == scenarios.MaxRate:
		return fmt.Sprintf("max for %s", stage.For)
	case stage.To != nil:
		return fmt.Sprintf("%s to %s/s for %s", phrase.Comma(int(stage.QPS)), phrase.Comma(*stage.To), stage.For)
	}
	return fmt.Sprintf("%s/s for %s", phrase.Comma(int(stage.QPS)), stage.For)
}

func outcomeCounts(tally *measure.Tally) map[string]int64 {
	counts := map[string]int64{}
	for _, outcome := range history.ReplyOutcomes() {
		counts[outcome.String()] = tally.Outcomes[outcome]
	}
	return counts
}

func latencyByOutcome(tally *measure.Tally) map[string]Latency {
	summaries := map[string]Latency{}
	for outcome, histogram := range tally.Latency {
		if histogram != nil {
			summaries[history.Outcome(outcome).String()] = summarise(histogram)
		}
	}
	return summaries
}

func summarise(microseconds *hdrhistogram.Histogram) Latency {
	if microseconds.TotalCount() == 0 {
		return Latency{}
	}
	at := func(percentile float64) Milliseconds {
		return ms(time.Duration(microseconds.ValueAtPercentile(percentile)) * time.Microsecond)
	}
	return Latency{
		Count: microseconds.TotalCount(), Mean: ms(time.Duration(microseconds.Mean() * float64(time.Microsecond))),
		P50: at(50), P90: at(90), P99: at(99), P999: at(99.9), Max: at(100),
	}
}
