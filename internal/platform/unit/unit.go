// Package unit holds the values that users write with a unit.
package unit

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration is a span of time with its unit, as in 500ms or 2m.
type Duration time.Duration

// Std converts to the standard type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

func (d Duration) String() string { return d.Std().String() }

// MarshalText writes the form that UnmarshalText reads.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText refuses a missing unit and a negative time.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if err != nil {
		return fmt.Errorf("%q is not a time; write a number and one of the units ms, s, m or h, as in 10s", text)
	}
	if parsed < 0 {
		return fmt.Errorf("%s is negative; use 0s or more", text)
	}
	*d = Duration(parsed)
	return nil
}

// Percent is a share from 0 to 100, written with its sign, as in 0.1%.
type Percent float64

func (p Percent) String() string { return strconv.FormatFloat(float64(p), 'f', -1, 64) + "%" }

// MarshalText writes the form that UnmarshalText reads.
func (p Percent) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText requires the % sign, because 0.1 could mean 0.1% or 10%.
func (p *Percent) UnmarshalText(text []byte) error {
	digits, signed := strings.CutSuffix(string(text), "%")
	parsed, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || (!signed && parsed != 0) {
		return fmt.Errorf("%q is not a percentage; write a number and its sign, as in 0.1%%", text)
	}
	if !(parsed >= 0 && parsed <= 100) {
		return fmt.Errorf("%s is not between 0%% and 100%%", text)
	}
	*p = Percent(parsed)
	return nil
}
