package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"seckillctl/internal/judge/ratesearch"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

// The defaults of Options. The two thresholds apply only where the scenario has none.
const (
	DefaultQPS        = 1000
	DefaultMaxQPS     = scenarios.MaxQPS
	DefaultStepLength = scenarios.Duration(10 * time.Second)
	DefaultP99        = scenarios.Duration(500 * time.Millisecond)
	DefaultErrorRate  = scenarios.Percent(0.1)
)

const (
	maxPeak      = 1_000_000_000
	maxInstances = 100_000
)

// Options are the user's choices for a search. Each is nil if the user made none.
type Options struct {
	QPS, MaxQPS *int
	StepLength  *scenarios.Duration
	P99         *scenarios.Duration
	ErrorRate   *scenarios.Percent
	Peak        *int // the rate to size a fleet for
	Instances   *int // behind the target's addresses
}

func valueOr[T any](choice *T, fallback T) T { return *cmp.Or(choice, &fallback) }

func (o Options) first() int                     { return valueOr(o.QPS, DefaultQPS) }
func (o Options) most() int                      { return valueOr(o.MaxQPS, DefaultMaxQPS) }
func (o Options) stepLength() scenarios.Duration { return valueOr(o.StepLength, DefaultStepLength) }

func (o Options) validate(ownService bool) error {
	var problems input.Problems
	problem := func(flag, format string, args ...any) {
		problems = append(problems, input.Problem{Where: flag, Message: fmt.Sprintf(format, args...)})
	}
	within := func(flag string, value *int, least, most int) {
		if value != nil && (*value < least || *value > most) {
			problem(flag, "%d is out of range; use %d to %d", *value, least, most)
		}
	}
	within("--qps", o.QPS, ratesearch.Floor, scenarios.MaxQPS)
	within("--max-qps", o.MaxQPS, ratesearch.Floor, scenarios.MaxQPS)
	within("--peak", o.Peak, 1, maxPeak)
	within("--instances", o.Instances, 1, maxInstances)
	if o.stepLength().Std() < time.Second {
		problem("--duration", "a step of %s is too short to show a queue growing; use 1s or more", o.stepLength())
	}
	if o.P99 != nil && *o.P99 <= 0 {
		problem("--p99", "no reply can come in %s; use a longer time", *o.P99)
	}
	if valueOr(o.Instances, 0) != 0 && !ownService {
		problem("--instances", "this describes your own service; for the reference server, use --servers")
	}
	if problems == nil {
		return nil
	}
	return problems
}

func (o Options) setThresholds(limits *scenarios.Thresholds, source *input.Source) {
	if limits.P99 == nil || o.P99 != nil {
		limits.P99 = new(valueOr(o.P99, DefaultP99))
		source.SetByFlag("thresholds.p99", "--p99")
	}
	if limits.ErrorRate == nil || o.ErrorRate != nil {
		limits.ErrorRate = new(valueOr(o.ErrorRate, DefaultErrorRate))
		source.SetByFlag("thresholds.error_rate", "--error-rate")
	}
}

// flags writes the choices that a stored scenario does not hold.
func (o Options) flags() []string {
	return slices.Concat(flag("--qps", o.QPS), flag("--max-qps", o.MaxQPS), flag("--duration", o.StepLength),
		flag("--peak", o.Peak), flag("--instances", o.Instances))
}

func flag[T any](name string, choice *T) []string {
	if choice == nil {
		return nil
	}
	return []string{name, fmt.Sprint(*choice)}
}
