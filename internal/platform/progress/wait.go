package progress

import (
	"context"
	"time"

	"seckillctl/internal/platform/wait"
)

// WaitUntil sleeps until a moment, and shows what it waits for. It reports whether ctx is still live.
func (d *Display) WaitUntil(ctx context.Context, moment time.Time, what string) bool {
	if time.Until(moment) > 0 {
		d.Phase("wait", time.Until(moment), func() string { return what })
	}
	return wait.Sleep(ctx, time.Until(moment))
}
