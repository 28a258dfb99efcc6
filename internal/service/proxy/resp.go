package proxy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
)

const (
	respKinds = "+-:$*_,#!=(%~>|" // the bytes that can start a reply
	// respLineBytes is Redis's own limit for an inline command. No real header or error is longer.
	respLineBytes = 64 << 10
	respWords     = 3
	respWordBytes = 32
	respDepth     = 32
)

var errNotRESP = errors.New("the bytes are not in the Redis protocol")

// respScanner finds where each value of RESP2 or RESP3 ends. It looks at a byte once, and skips the bodies of strings.
type respScanner struct {
	commands bool // it reads a client, who may also send a command as a plain line

	// These describe the latest value. The words are the start of a command, in lower case and cut short.
	kind  byte
	count int // of a command's words
	words [respWords][]byte

	values int64  // still to come in this value
	body   int64  // bytes still to come of a string, with its line end
	word   int    // which word of a command that string is
	line   []byte // the start of a line whose end has not come
}

// between reports whether the next byte starts a value.
func (s *respScanner) between() bool { return s.values == 0 && s.body == 0 && len(s.line) == 0 }

// scan reads up to the end of one value, and returns how many bytes it took. It cannot go on after an error.
func (s *respScanner) scan(data []byte) (n int, err error) {
	for n < len(data) {
		rest := data[n:]
		if s.body > 0 {
			taken := min(s.body, int64(len(rest)))
			if s.commands {
				s.keep(rest[:min(taken, max(s.body-2, 0))])
			}
			s.body, n = s.body-taken, n+int(taken)
		} else {
			end := bytes.IndexByte(rest, '\n') + 1
			line := rest[:cmp.Or(end, len(rest))]
			n += len(line)
			if len(s.line)+len(line) > respLineBytes {
				return n, errNotRESP
			}
			if end == 0 || len(s.line) > 0 {
				s.line = append(s.line, line...)
				line = s.line
			}
			if end == 0 {
				return n, nil
			}
			s.line = s.line[:0]
			if err := s.header(line); err != nil {
				return n, err
			}
		}
		if s.between() {
			break
		}
	}
	return n, nil
}

func (s *respScanner) header(line []byte) error {
	first := s.values == 0
	if first {
		s.kind, s.values, s.count, s.word = line[0], 1, 0, -1
		for i := range s.words {
			s.words[i] = s.words[i][:0]
		}
	}
	s.values--
	if s.commands && first && line[0] != '*' {
		for word := range bytes.FieldsSeq(line) {
			s.word, s.count = s.count, s.count+1
			s.keep(bytes.Trim(word, `"'`))
		}
		return nil
	}
	children, body, err := respHeader(line)
	if err != nil || s.commands && !first && line[0] != '$' {
		return errNotRESP
	}
	s.values, s.body = s.values+children, body
	if first {
		s.count = int(children)
	} else {
		s.word++
	}
	return nil
}

func (s *respScanner) keep(part []byte) {
	if s.word >= respWords {
		return
	}
	word := s.words[s.word]
	for _, letter := range part[:min(len(part), respWordBytes-len(word))] {
		if 'A' <= letter && letter <= 'Z' {
			letter += 'a' - 'A'
		}
		word = append(word, letter)
	}
	s.words[s.word] = word
}

// respHeader reads the first line of a value. An attribute's last child is the value that it describes.
func respHeader(line []byte) (children, body int64, err error) {
	if len(line) < 3 || line[len(line)-2] != '\r' {
		return 0, 0, errNotRESP
	}
	digits := line[1 : len(line)-2]
	switch line[0] {
	case '+', '-', ':', '_', ',', '#', '(':
		return 0, 0, nil
	case '$', '*':
		if string(digits) == "-1" {
			return 0, 0, nil
		}
	}
	var size int64
	for _, digit := range digits {
		if size = size*10 + int64(digit-'0'); digit < '0' || digit > '9' || size > math.MaxInt32 {
			return 0, 0, errNotRESP
		}
	}
	switch line[0] {
	case '$', '=', '!':
		return 0, size + 2, nil
	case '*', '~', '>':
		return size, 0, nil
	case '%':
		return 2 * size, 0, nil
	case '|':
		return 2*size + 1, 0, nil
	}
	return 0, 0, errNotRESP
}

// respValue is a value and its place in the bytes that it was read from. A map's items are keys and values in turn.
type respValue struct {
	kind       byte // 0 for a value that is absent
	text       []byte
	items      []respValue
	start, end int
}

// parseRESP reads the whole value that starts at an offset. It leaves attributes out.
func parseRESP(data []byte, start, depth int) (respValue, error) {
	line := data[start : start+bytes.IndexByte(data[start:], '\n')+1]
	children, body, err := respHeader(line)
	end := start + len(line)
	if err != nil || depth > respDepth || body > int64(len(data)-end) {
		return respValue{}, errNotRESP
	}
	value := respValue{kind: line[0], start: start, end: end + int(body)}
	if body > 0 {
		value.text = data[end : value.end-2]
	} else if bytes.IndexByte([]byte("+-:"), value.kind) >= 0 {
		value.text = line[1 : len(line)-2]
	}
	for range children {
		item, err := parseRESP(data, value.end, depth+1)
		if err != nil {
			return respValue{}, err
		}
		value.items, value.end = append(value.items, item), item.end
	}
	if value.kind == '|' {
		return value.items[children-1], nil
	}
	return value, nil
}

func (v respValue) is(text string) bool { return string(v.text) == text }

func (v respValue) item(i int) respValue {
	if i >= len(v.items) {
		return respValue{}
	}
	return v.items[i]
}

// field looks a key up in a map, or in the flat list that RESP2 sends for one.
func (v respValue) field(key string) respValue {
	for i := 0; i < len(v.items); i += 2 {
		if v.items[i].is(key) {
			return v.item(i + 1)
		}
	}
	return respValue{}
}

// appendAs appends a value of the same kind that has another text.
func (v respValue) appendAs(data []byte, text string) []byte {
	switch v.kind {
	case '+', '-', ':':
		return fmt.Appendf(data, "%c%s\r\n", v.kind, text)
	case '=':
		return fmt.Appendf(data, "=%d\r\n%s\r\n", len(text), text)
	}
	return fmt.Appendf(data, "$%d\r\n%s\r\n", len(text), text)
}
