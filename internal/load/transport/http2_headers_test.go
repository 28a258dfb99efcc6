//go:build !race

package transport

import "testing"

// The Huffman decoder takes its buffer from a sync.Pool, which drops buffers on purpose under the race detector.
func TestHeadersThatDifferAreDecodedWithoutAllocating(t *testing.T) {
	var decoder headerDecoder
	blocks := [][]byte{block(":status", "200", "server", "first one"), block(":status", "409", "server", "second one")}
	if allocations := testing.AllocsPerRun(100, func() {
		for _, encoded := range blocks {
			_, err := decoder.decode(encoded)
			must(t, err)
		}
	}); allocations > 0 {
		t.Errorf("got %v", allocations)
	}
}
