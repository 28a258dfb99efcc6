package sale

import "hash/crc32"

// Split gives the sale's segments, each with keys of its own.
func (s Sale) Split(count int) []Sale {
	segments := make([]Sale, count)
	for i := range segments {
		segments[i] = s
		segments[i].Segment = i + 1
	}
	return segments
}

// Home is the index of the segment, out of count, that a buyer buys from.
func Home(buyer string, count int) int { return int(crc32.ChecksumIEEE([]byte(buyer)) % uint32(count)) }
