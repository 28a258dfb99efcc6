package rehearsal

import (
	"testing"
	"time"

	"seckillctl/scenarios"
)

func TestAllWaitsForADeadServiceShareOneTimeout(t *testing.T) {
	limits := scenarios.Settle{Quiet: scenarios.Duration(5 * time.Second), Timeout: scenarios.Duration(time.Minute)}
	var down downtime
	down.note(10 * time.Second)
	for _, c := range []struct {
		at    time.Duration
		ready bool
		want  time.Duration
	}{
		{30 * time.Second, false, 40 * time.Second},
		{90 * time.Second, false, 5 * time.Second}, // the stores are still watched for the quiet time
		{95 * time.Second, true, time.Minute},
		{99 * time.Second, false, time.Minute}, // a new outage gets a whole timeout
	} {
		if got := down.shorten(limits, c.at, c.ready).Timeout.Std(); got != c.want {
			t.Errorf("at %s the timeout is %s, want %s", c.at, got, c.want)
		}
	}
}
