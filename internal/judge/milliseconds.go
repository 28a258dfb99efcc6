package judge

import (
	"fmt"
	"math"
	"time"
)

// Milliseconds is a duration as report.json holds it.
type Milliseconds float64

func ms(d time.Duration) Milliseconds { return Milliseconds(d.Microseconds()) / 1000 }

// String keeps about three digits.
func (m Milliseconds) String() string {
	switch {
	case m >= 1000:
		return m.Clock()
	case m >= 100:
		return fmt.Sprintf("%.0f ms", float64(m))
	case m >= 1:
		return fmt.Sprintf("%.1f ms", float64(m))
	}
	return fmt.Sprintf("%.2f ms", float64(m))
}

// Clock is a time since the start of the load.
func (m Milliseconds) Clock() string { return fmt.Sprintf("%.2f s", float64(m)/1000) }

// Precise is Clock to the millisecond.
func (m Milliseconds) Precise() string { return fmt.Sprintf("%.3f s", m.Seconds()) }

// Seconds converts the duration.
func (m Milliseconds) Seconds() float64 { return float64(m) / 1000 }

func oneDecimal(n float64) float64 { return math.Round(n*10) / 10 }
