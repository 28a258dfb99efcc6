// Package ratesearch chooses the rates at which to try a sale, and sizes a fleet from the result.
package ratesearch

import "math"

const (
	// Precision is how far above the capacity the lowest failed rate may lie when a search ends.
	Precision = 1.05
	// Floor is the lowest rate that a search goes down to.
	Floor = 10
	// MaxSteps ends a search whose results keep contradicting each other.
	MaxSteps = 30

	confirmations = 2
)

// Try is the result of one step.
type Try struct {
	QPS    int
	Passed bool
}

// Bounds is what some tries show. A rate that has failed once rules out itself and every higher one.
type Bounds struct {
	Best   int // the highest rate that passed below Limit; 0 if none did
	Passes int // how often it did
	Limit  int // the lowest rate that failed; 0 if none did
}

// Confirmed reports whether Best has passed a second run.
func (b Bounds) Confirmed() bool { return b.Passes >= confirmations }

// Bound sums up the tries.
func Bound(tries []Try) (b Bounds) {
	for _, try := range tries {
		if !try.Passed && (b.Limit == 0 || try.QPS < b.Limit) {
			b.Limit = try.QPS
		}
	}
	for _, try := range tries {
		switch {
		case b.Limit > 0 && try.QPS >= b.Limit:
		case try.QPS > b.Best:
			b.Best, b.Passes = try.QPS, 1
		case try.QPS == b.Best:
			b.Passes++
		}
	}
	return b
}

// Search doubles or halves the rate until it has a pass and a failure, closes in between them, and repeats the best
// pass.
type Search struct{ Start, Max int }

// Next is the rate to try after these, or 0 if the search is over.
func (s Search) Next(tries []Try) int {
	b := Bound(tries)
	switch {
	case len(tries) == 0:
		return min(s.Start, s.Max)
	case len(tries) >= MaxSteps, b.Best == 0 && b.Limit <= Floor:
		return 0
	case b.Best == 0:
		return max(b.Limit/2, Floor)
	case b.Limit == 0 && b.Best < s.Max:
		return min(2*b.Best, s.Max)
	case float64(b.Limit) > Precision*float64(b.Best) && b.Limit > b.Best+1:
		return round(math.Sqrt(float64(b.Best) * float64(b.Limit)))
	case !b.Confirmed():
		return b.Best
	}
	return 0
}

// round keeps three digits, which is finer than Precision.
func round(rate float64) int {
	unit := math.Pow(10, max(math.Floor(math.Log10(rate))-2, 0))
	return int(math.Round(rate/unit) * unit)
}
