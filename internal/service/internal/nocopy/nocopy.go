// Package nocopy reads bytes as a string without copying them, for code that must not allocate.
package nocopy

import "unsafe"

// String returns b as a string, which must not be used after the next change to b.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
