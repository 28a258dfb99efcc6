// Package phrase formats the numbers and lists in the sentences of a report.
package phrase

import (
	"math"
	"regexp"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Comma rounds a number and groups its thousands, as in 12,345.
func Comma[N int | int64 | float64](n N) string { return humanize.Comma(int64(math.Round(float64(n)))) }

var numberAndUnit = regexp.MustCompile(`^([\d.]+)(µs|ms|s)$`)

// SpaceUnit turns a duration as a file has it, such as 500ms, into the style of a report: 500 ms. Other text is kept.
func SpaceUnit(text string) string { return numberAndUnit.ReplaceAllString(text, "$1 $2") }

// Sentence ends a reason with a full stop, and starts it with a capital letter unless its first word is a name such as
// no-oversell.
func Sentence(reason string) string {
	if first, _, _ := strings.Cut(reason, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		reason = strings.ToUpper(reason[:1]) + reason[1:]
	}
	return reason + "."
}

// Fault names a kind of fault with the part or node that it hit, as in "kill (api)".
func Fault(kind, part string) string {
	if part == "" {
		return kind
	}
	return kind + " (" + part + ")"
}

// Each describes every item.
func Each[T any](items []T, describe func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = describe(item)
	}
	return lines
}

// Printable keeps text from a target or a user's file from moving the cursor, or reversing the direction of the line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
