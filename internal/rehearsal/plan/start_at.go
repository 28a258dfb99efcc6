package plan

import (
	"time"

	"seckillctl/internal/platform/input"
)

// FurthestStart is how far ahead a start can be set. The limit also catches most mistakes of time zone.
const FurthestStart = time.Hour

// ExampleStart is a start that an error message can offer.
func ExampleStart() string { return time.Now().Add(time.Minute).UTC().Format(time.RFC3339) }

// SetStart makes the load start at a time that is given in RFC 3339.
func (p *Plan) SetStart(text string) error {
	start, err := time.Parse(time.RFC3339, text)
	refuse := func(format string, args ...any) error { return input.Errorf("--start-at", format, args...) }
	switch left, sale := time.Until(start), p.Scenario.Sale; {
	case err != nil:
		return refuse("%q is not a time in RFC 3339; write it with its zone, as in %s", text, ExampleStart())
	case left <= 0:
		return refuse("%s passed %s ago by this machine's clock; choose a later one, such as %s",
			text, left.Abs().Round(time.Second), ExampleStart())
	case left > FurthestStart:
		return refuse("%s is %s away by this machine's clock, and the limit is %s; "+
			"check its date and zone, or launch the run later", text, left.Round(time.Second), FurthestStart)
	case p.File == nil && sale.Opens+sale.Closes > 0:
		return refuse("the reference stack counts this sale's opening and closing times from its own start; " +
			"remove --start-at, or use --target")
	}
	p.StartAt = start
	return nil
}
