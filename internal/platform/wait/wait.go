// Package wait sleeps in a way that a context can cut short.
package wait

import (
	"context"
	"time"
)

// Sleep waits for d, unless ctx ends first. It reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
