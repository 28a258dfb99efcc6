package outage

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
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

func TestRepeatRestsAfterASuccessAndRetriesAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		began, tries := time.Now(), 0
		Repeat(ctx, "work", time.Hour, func(context.Context) error {
			if tries++; tries == 2 {
				return errDown
			} else if tries == 4 {
				cancel()
			}
			return nil
		})
		if took := time.Since(began); tries != 4 || took != 2*time.Hour+retryEvery {
			t.Errorf("%d tries took %s", tries, took)
		}
	})
}
