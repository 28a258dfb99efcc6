package chart

import (
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// linearTicks are round numbers, short enough for a phone. The library's own are longer and fewer.
type linearTicks struct {
	unit string
	most int
}

func (t linearTicks) Ticks(from, to float64) (ticks []Tick) {
	step := math.Pow(10, math.Floor(math.Log10((to-from)/float64(t.most))))
	for _, factor := range []float64{2, 2.5, 2} {
		if (to-from)/step > float64(t.most) {
			step *= factor
		}
	}
	for n := math.Ceil(from / step); n*step <= to; n++ {
		ticks = append(ticks, Tick{Value: n * step, Label: short(n*step) + t.unit})
	}
	return ticks
}

type decadeTicks struct{}

func (decadeTicks) Ticks(from, to float64) (ticks []Tick) {
	for value := from; value <= to*1.001; value *= 10 {
		ticks = append(ticks, Tick{Value: value, Label: short(value)})
	}
	return ticks
}

func short(value float64) string {
	switch size := math.Abs(value); {
	case size == 0:
		return "0"
	case size < 10_000:
		return humanize.Ftoa(math.Round(value*1000) / 1000)
	}
	return strings.ReplaceAll(humanize.SIWithDigits(value, 1, ""), " ", "")
}
