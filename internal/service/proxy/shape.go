package proxy

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const maxShape = 300

var (
	nameSegment = regexp.MustCompile(`[^:.{}|]+`)
	plainWords  = regexp.MustCompile(`^[\pL_\-/$*>#]+$`)
	// randomLetters matches the tokens that happen to have no digit: hexadecimal ones, and long ones in one case.
	randomLetters = regexp.MustCompile(`^(?i:[a-f-]{8,})$|[a-z]{20}|[A-Z]{20}`)
)

// newCall returns a call whose shape is its command and the different shapes of these keys, queues or subjects.
func newCall(form Form, effect Effect, command string, names ...string) *Call {
	return &Call{Command: command, Shape: shapeOf(command, names), Form: form, Effect: effect}
}

func shapeOf(start string, names []string) string {
	words, size := []string{start}, len(start)
	for _, name := range names {
		if shape := nameShape(name); shape != "" && !slices.Contains(words[1:], shape) {
			words, size = append(words, shape), size+1+len(shape)
		}
		if size > maxShape {
			break
		}
	}
	return clip(strings.Join(words, " "))
}

// nameShape replaces each segment that could be an id or a token.
func nameShape(name string) string {
	return nameSegment.ReplaceAllStringFunc(name, func(segment string) string {
		if !plainWords.MatchString(segment) || randomLetters.MatchString(segment) || hasRandomCase(segment) {
			return "?"
		}
		return segment
	})
}

// hasRandomCase tells a token from words in camel case, which have few capitals.
func hasRandomCase(segment string) bool {
	const shortestToken = 12
	upper, lower := 0, 0
	for _, letter := range segment {
		if unicode.IsUpper(letter) {
			upper++
		} else if unicode.IsLower(letter) {
			lower++
		}
	}
	return len(segment) >= shortestToken && lower > 0 && 3*upper > lower
}

// clip makes a text one printable line of at most maxShape bytes.
func clip(text string) string {
	if len(text) > maxShape {
		text = text[:maxShape-len("...")] + "..."
	}
	return strings.Clone(strings.Map(func(letter rune) rune { // a copy, so that the long text can be freed
		if !unicode.IsPrint(letter) {
			return '?'
		}
		return letter
	}, strings.ToValidUTF8(text, "")))
}
