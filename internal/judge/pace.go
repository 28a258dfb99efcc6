package judge

import (
	"math"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// Pace is how fast a design sold.
type Pace struct {
	Wins          int64        `json:"wins"`
	WinsPerSecond float64      `json:"wins_per_second"`
	Finish        Milliseconds `json:"time_to_finish_ms"`
}

// pace counts the wins over the time in which they were won, so that the sold-out rest of a load does not dilute them.
func (a *analysis) pace() (Pace, error) {
	firstScheduled, firstLate := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	err := a.Requests(func(r *history.Request) {
		switch {
		case r.Late:
			firstLate = min(firstLate, r.Scheduled)
		case r.Action == history.Buy && r.Final == history.Won:
			firstScheduled = min(firstScheduled, r.Scheduled)
		}
	})
	wins, _ := slices.BinarySearch(a.findings.Wins, firstLate)
	p := Pace{Wins: int64(wins), Finish: ms(a.figures.Total.LastAnswered)}
	if wins > 0 && a.findings.Wins[wins-1] > firstScheduled {
		p.WinsPerSecond = oneDecimal(float64(wins) / (a.findings.Wins[wins-1] - firstScheduled).Seconds())
	}
	return p, err
}
