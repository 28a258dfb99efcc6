package wait

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestSleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		began := time.Now()
		if live := Sleep(ctx, time.Second); !live || time.Since(began) != time.Second {
			t.Errorf("a whole sleep gave %t after %s", live, time.Since(began))
		}
		if live := Sleep(ctx, time.Hour); live || time.Since(began) != time.Minute {
			t.Errorf("a sleep that was cut short gave %t after %s", live, time.Since(began))
		}
		if Sleep(ctx, 0) {
			t.Error("a sleep of no length missed that the context had ended")
		}
	})
}
