package probe

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"seckillctl/internal/evidence/history"
)

// Gauge reads one number from a store. Its errors hold no secret.
type Gauge struct {
	Store string
	Item  string        // empty in a sale of one item
	Every time.Duration // the least time between two samples during the load
	Read  func(context.Context) (int64, error)
}

// Reading is one of its readings, with no value yet.
func (g Gauge) Reading() history.Reading { return history.Reading{Store: g.Store, Item: g.Item} }

// probeError wraps nothing, so that a masked message is all there is to it.
type probeError struct {
	message      string
	foundNothing bool
}

func (e probeError) Error() string { return e.message }

// FoundNothing reports whether a probe failed only because its store has no such key or row.
func FoundNothing(err error) bool {
	failure, _ := errors.AsType[probeError](err)
	return failure.foundNothing
}

func (p *Probes) gauge(plan gaugePlan, read reader) Gauge {
	return Gauge{Store: plan.store, Item: plan.item, Every: plan.every, Read: func(ctx context.Context) (int64, error) {
		text, err := read(ctx)
		if err != nil {
			return 0, probeError{p.secrets.Printable(err.Error()), FoundNothing(err)}
		}
		number, err := parseWhole(text)
		if err != nil {
			return 0, p.notWhole("the probe", text)
		}
		if plan.floor {
			number = max(number, 0)
		}
		return number, nil
	}}
}

func (p *Probes) notWhole(who, gave string) error {
	return fmt.Errorf("%s gave %q, which is not a whole number", who, p.secrets.Excerpt([]byte(gave), nil))
}

// parseWhole also takes the forms that stores give a whole number: JSON-quoted, or a decimal such as 100.00.
func parseWhole(text string) (int64, error) {
	whole, fraction, _ := strings.Cut(strings.Trim(text, " \t\r\n\""), ".")
	if strings.Trim(fraction, "0") != "" {
		return 0, strconv.ErrSyntax
	}
	return strconv.ParseInt(whole, 10, 64)
}

// plainText writes a driver's value without an exponent, and NULL as nothing.
func plainText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []byte:
		return string(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case float32:
		return strconv.FormatFloat(float64(value), 'f', -1, 32)
	}
	return fmt.Sprint(value)
}
