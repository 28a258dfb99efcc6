package reports

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

type milliseconds float64

func ms(d time.Duration) milliseconds { return milliseconds(d.Microseconds()) / 1000 }

// String keeps about three digits.
func (m milliseconds) String() string {
	switch {
	case m >= 1000:
		return m.clock()
	case m >= 100:
		return fmt.Sprintf("%.0f ms", float64(m))
	case m >= 1:
		return fmt.Sprintf("%.1f ms", float64(m))
	}
	return fmt.Sprintf("%.2f ms", float64(m))
}

// clock is a time since the start of the load.
func (m milliseconds) clock() string { return fmt.Sprintf("%.2f s", float64(m)/1000) }

func (m milliseconds) precise() string { return fmt.Sprintf("%.3f s", m.seconds()) }

func (m milliseconds) seconds() float64 { return float64(m) / 1000 }

func comma[N int | int64 | float64](n N) string { return humanize.Comma(int64(math.Round(float64(n)))) }

func oneDecimal(n float64) float64 { return math.Round(n*10) / 10 }

// printable keeps text from a target or a user's file from moving the cursor, or turning the line around.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
