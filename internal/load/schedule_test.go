package load

import (
	"math"
	"slices"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

func scheduleOf(buyers, clicks int, stages ...scenarios.Stage) schedule {
	s := newSchedule(scenarios.Default(), buyers, history.Whole)
	s.Load, s.Crowd.Clicks = stages, clicks
	return s
}

func TestStagesSendTheAreaUnderTheirRate(t *testing.T) {
	second := scenarios.Duration(time.Second)
	jobs := slices.Collect(scheduleOf(1000, 1,
		scenarios.Stage{QPS: 0, To: new(1000), For: 2 * second},
		scenarios.Stage{QPS: 1000, For: second},
		scenarios.Stage{For: second},
		scenarios.Stage{Burst: 70},
		scenarios.Stage{QPS: 400, To: new(0), For: 2 * second},
	).jobs())
	perSecond := make([]int, 6)
	for i, j := range jobs {
		perSecond[j.due/time.Second]++
		if j.seq != int64(i) || i > 0 && j.due < jobs[i-1].due {
			t.Fatalf("job %d is out of order: %+v", i, j)
		}
	}
	if want := []int{250, 750, 1000, 0, 70 + 300, 100}; !slices.Equal(perSecond, want) {
		t.Errorf("requests per second: %v, want %v", perSecond, want)
	}
}

func TestClicksFallDueTogetherAndBuyersComeRoundAgain(t *testing.T) {
	var buyers []int
	var times []time.Duration
	for j := range scheduleOf(3, 2, scenarios.Stage{QPS: 8, For: scenarios.Duration(time.Second)}).jobs() {
		buyers, times = append(buyers, j.buyer), append(times, j.due/time.Millisecond)
	}
	if !slices.Equal(buyers, []int{0, 0, 1, 1, 2, 2, 0, 0}) ||
		!slices.Equal(times, []time.Duration{0, 0, 250, 250, 500, 500, 750, 750}) {
		t.Errorf("buyers %v at %d ms", buyers, times)
	}
}

func TestAReturningBurstHasTheFirstBuyersAndTakesNoTurn(t *testing.T) {
	for stock, want := range map[int][]int{13: {0, 1, 2, 0, 1, 3, 4}, 10: {0, 0, 1, 2}, 1: {0, 1}} {
		s := scenarios.Default()
		s.Sale.Stock, s.Load = stock, []scenarios.Stage{{QPS: 1, UntilLeft: new(10)}, {Burst: 2, Returning: true}, {Burst: 2}}
		users := FitToStock(&s, input.NewSource("sale.yaml"))
		var buyers []int
		for j := range newSchedule(s, users, history.Whole).jobs() {
			buyers = append(buyers, j.buyer)
		}
		if !slices.Equal(buyers, want) {
			t.Errorf("with a stock of %d the buyers are %v, want %v", stock, buyers, want)
		}
	}
}

func TestQuantitiesAreEvenAndFollowTheSeed(t *testing.T) {
	s := scheduleOf(1, 1)
	s.Crowd.Quantity = scenarios.Quantity{Min: 1, Max: 5}
	other := s
	other.Seed++
	counts, same := map[int]float64{}, 0.0
	for buyer := range 10_000 {
		counts[s.quantity(buyer)]++
		if s.quantity(buyer) == other.quantity(buyer) {
			same++
		}
	}
	for quantity := 1; quantity <= 5; quantity++ {
		if math.Abs(counts[quantity]-2000) > 200 || len(counts) != 5 {
			t.Fatalf("counts by quantity: %v", counts)
		}
	}
	if math.Abs(same-2000) > 200 {
		t.Errorf("%v buyers draw the same under another seed, want about a fifth", same)
	}
}
