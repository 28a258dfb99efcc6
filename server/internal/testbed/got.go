package testbed

import "testing"

// Got is Must for a call with a result: Got(call())(t).
func Got[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Must(t, err)
		return value
	}
}
