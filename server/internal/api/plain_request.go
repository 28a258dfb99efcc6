package api

import "bytes"

// isPlainAfterPath reports whether text is exactly the rest of one valid HTTP/1.1 request that has no body and keeps
// its connection open. When in doubt it says no, and the server's own parser decides.
func isPlainAfterPath(text []byte) bool {
	if query, ok := bytes.CutPrefix(text, []byte("?")); ok {
		_, text = queryBytes.cut(query)
	}
	text, ok := bytes.CutPrefix(text, []byte(" HTTP/1.1\r\n"))
	var hosts, lengths int
	for ok && string(text) != "\r\n" {
		var name, value []byte
		name, text = nameBytes.cut(text)
		if text, ok = bytes.CutPrefix(text, []byte(": ")); !ok || len(name) == 0 {
			return false
		}
		value, text = valueBytes.cut(text)
		text, ok = bytes.CutPrefix(text, []byte("\r\n"))
		switch {
		case is(name, "Host"):
			hosts, ok = hosts+1, ok && isPlainHost(value)
		case is(name, "Content-Length"):
			lengths, ok = lengths+1, ok && string(value) == "0"
		case is(name, "Connection"):
			ok = ok && is(value, "keep-alive")
		case is(name, "Transfer-Encoding"), is(name, "Trailer"), is(name, "Expect"):
			return false
		}
	}
	return ok && hosts == 1 && lengths <= 1
}

func is(text []byte, word string) bool {
	return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
}

func isPlainHost(text []byte) bool {
	host, rest := nameBytes.cut(text)
	if port, ok := bytes.CutPrefix(rest, []byte(":")); ok {
		_, rest = digits.cut(port)
	}
	return len(host) > 0 && len(rest) == 0
}

type byteSet [256]bool

var (
	digits     = setOf("09")
	nameBytes  = setOf("09", "AZ", "az", "-.")
	queryBytes = setOf("$~") // without the space and #
	valueBytes = setOf(" ~")
)

// setOf takes the first and the last byte of each range.
func setOf(ranges ...string) (set byteSet) {
	for _, r := range ranges {
		for b := r[0]; b <= r[1]; b++ {
			set[b] = true
		}
	}
	return set
}

// cut splits text before its first byte that is not in the set.
func (s *byteSet) cut(text []byte) (within, rest []byte) {
	for i, b := range text {
		if !s[b] {
			return text[:i], text[i:]
		}
	}
	return text, nil
}
