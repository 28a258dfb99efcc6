package batch

import (
	"slices"
	"testing"
)

func TestGatherTakesWhatWaitsUpToTheLimit(t *testing.T) {
	waiting := make(chan int, 3)
	for item := range cap(waiting) {
		waiting <- item + 1
	}
	for _, want := range [][]int{{0, 1, 2}, {0, 3}, {0}} {
		if got := Gather(0, waiting, 3); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
