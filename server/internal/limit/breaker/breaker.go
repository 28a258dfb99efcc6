// Package breaker keeps requests from waiting, one after another, for a Redis that is down.
package breaker

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/sony/gobreaker/v2"
)

const (
	failures   = 3
	probeAfter = 250 * time.Millisecond
)

// New makes a circuit breaker that opens after a few failures in a row, and then lets one request at a time probe
// Redis. The excused errors and cancelled requests do not count as failures.
func New[T any](user string, excused ...error) *gobreaker.CircuitBreaker[T] {
	return gobreaker.NewCircuitBreaker[T](gobreaker.Settings{
		Timeout:     probeAfter,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failures },
		IsExcluded: func(err error) bool {
			return errors.Is(err, context.Canceled) ||
				slices.ContainsFunc(excused, func(e error) bool { return errors.Is(err, e) })
		},
		OnStateChange: func(_ string, from, to gobreaker.State) {
			if from == gobreaker.StateClosed {
				slog.Warn("Redis keeps failing; the circuit breaker is open, and lets only probe requests through",
					"for", user)
			} else if to == gobreaker.StateClosed {
				slog.Info("Redis answers again", "for", user)
			}
		},
	})
}
