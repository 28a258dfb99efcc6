package retry

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

var errDown = errors.New("down")

func TestUntilSuccessStopsAtTheFirstSuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		err := UntilSuccess(t.Context(), "work", func() error {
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

func TestUntilSuccessGivesTheCauseWhenTimeRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*retryEvery/2)
		defer cancel()
		tries := 0
		err := UntilSuccess(ctx, "work", func() error {
			tries++
			return errDown
		})
		if !errors.Is(err, errDown) || tries != 3 {
			t.Errorf("got %v after %d tries", err, tries)
		}
	})
}

func TestRepeatWaitsAfterASuccessAndRetriesAFailure(t *testing.T) {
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
