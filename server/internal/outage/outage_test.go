package outage

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

var errDown = errors.New("down")

func TestWaitOutStopsAtTheFirstSuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		err := WaitOut(t.Context(), "work", func() error {
			if tries++; tries < 50 {
				return errDown
			}
			return nil
		})
		if err != nil || tries != 50 {
			t.Errorf("got %v after %d tries", err, tries)
		}
	})
}

func TestWaitOutGivesTheCauseWhenTimeRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*retryEvery/2)
		defer cancel()
		tries := 0
		err := WaitOut(ctx, "work", func() error {
			tries++
			return errDown
		})
		if !errors.Is(err, errDown) || tries != 3 {
			t.Errorf("got %v after %d tries", err, tries)
		}
	})
}
