package measure

import (
	"time"

	"seckillctl/scenarios"
)

// Rate is requests sent per second. Target is 0 where no rate was asked for.
type Rate struct {
	Target, Achieved float64
	// how long after the end of its stage the last request left; for the whole load, the longest
	Overrun time.Duration
}

// Rates gives each stage's rate, and that of the whole load. ended is when the load stopped, which may be early.
//
// A stage achieves its requests sent over its length plus its overrun. The whole load's rate is the mean, over time,
// of the stages which ask for one, so that catching up in a quiet stage does not make up for a late spike. If none
// does, it is the requests sent over the time until the last answer.
func (f *Figures) Rates(stages []scenarios.Stage, ended time.Duration) (total Rate, each []Rate) {
	var start, planned, spent time.Duration
	var wanted int64
	var sentInTime float64
	for i, stage := range stages {
		tally, length := &f.Stages[i], max(min(stage.For.Std(), ended-start), 0)
		rate := Rate{Achieved: perSecond(tally.Sent(), tally.LastAnswered-start)}
		if stage.Rated() {
			rate.Overrun = max(tally.LastSent-start-length, 0)
			rate.Target = perSecond(stage.Requests(), stage.For.Std())
			rate.Achieved = perSecond(tally.Sent(), length+rate.Overrun)
			wanted, planned, spent = wanted+stage.Requests(), planned+stage.For.Std(), spent+length
			sentInTime, total.Overrun = sentInTime+rate.Achieved*length.Seconds(), max(total.Overrun, rate.Overrun)
		}
		each, start = append(each, rate), start+stage.For.Std()
	}
	if wanted == 0 {
		return Rate{Achieved: perSecond(f.Total.Sent(), f.Total.LastAnswered)}, each
	}
	total.Target, total.Achieved = perSecond(wanted, planned), perSecond(sentInTime, spent)
	return total, each
}

// Percent is the achieved share of the target rate.
func (r Rate) Percent() float64 { return 100 * r.Achieved / r.Target }

func perSecond[N int64 | float64](count N, over time.Duration) float64 {
	if over <= 0 {
		return 0
	}
	return float64(count) / over.Seconds()
}
