// Package batch groups work that is waiting at the same moment.
package batch

// Gather returns first and whatever else is already waiting, up to limit. It never waits for more.
func Gather[T any](first T, waiting <-chan T, limit int) []T {
	items := append(make([]T, 0, min(limit, 1+len(waiting))), first)
	for len(items) < limit {
		select {
		case item := <-waiting:
			items = append(items, item)
		default:
			return items
		}
	}
	return items
}
