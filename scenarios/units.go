package scenarios

import (
	"fmt"
	"strconv"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/platform/unit"
)

// Duration is a span of time with its unit, as in 500ms or 2m.
type Duration = unit.Duration

// Percent is a share from 0 to 100, written with its sign, as in 0.1%.
type Percent = unit.Percent

// Ratio is one figure as a percentage of another. Unlike a Percent it may be above 100%.
type Ratio float64

func (r Ratio) String() string { return Percent(r).String() }

// MarshalText writes the form that UnmarshalText reads.
func (r Ratio) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText requires the % sign, because 1 could mean 1% or 100%.
func (r *Ratio) UnmarshalText(text []byte) error {
	const most = 1_000_000
	digits, signed := strings.CutSuffix(string(text), "%")
	parsed, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if inRange := parsed >= 0 && parsed <= most; err != nil || !inRange || !signed && parsed != 0 {
		return fmt.Errorf("%q is not a percentage from 0%% to %d%%; write a number and its sign, as in 100%%",
			text, most)
	}
	*r = Ratio(parsed)
	return nil
}

// Rate is requests per second, or MaxRate.
type Rate int

// MaxRate, written "max", makes each connection send as fast as it is answered.
const MaxRate Rate = -1

func (r Rate) String() string {
	if r == MaxRate {
		return "max"
	}
	return strconv.Itoa(int(r))
}

// MarshalYAML writes a number without quotes.
func (r Rate) MarshalYAML() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a whole number or "max".
func (r *Rate) UnmarshalText(text []byte) error {
	if strings.EqualFold(string(text), "max") {
		*r = MaxRate
		return nil
	}
	number, err := input.ParseCount(string(text))
	if err != nil {
		return fmt.Errorf("%w, or max", err)
	}
	*r = Rate(number)
	return nil
}

// Quantity is how many units a buyer asks for: one number, or a range such as 1-5 from which each buyer draws once.
type Quantity struct{ Min, Max int }

func (q Quantity) String() string {
	if q.Min == q.Max {
		return strconv.Itoa(q.Min)
	}
	return fmt.Sprintf("%d-%d", q.Min, q.Max)
}

// MarshalYAML writes a number without quotes.
func (q Quantity) MarshalYAML() ([]byte, error) { return []byte(q.String()), nil }

// UnmarshalText reads "3" or "1-5".
func (q *Quantity) UnmarshalText(text []byte) error {
	low, high, ranged := strings.Cut(string(text), "-")
	if !ranged {
		high = low
	}
	least, lowErr := strconv.Atoi(strings.TrimSpace(low))
	most, highErr := strconv.Atoi(strings.TrimSpace(high))
	if lowErr != nil || highErr != nil || least < 1 || most < least {
		return fmt.Errorf("%q is not a quantity; write a number from 1 up, or a rising range such as 1-5", text)
	}
	*q = Quantity{Min: least, Max: most}
	return nil
}
