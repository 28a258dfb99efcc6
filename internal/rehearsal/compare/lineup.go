package compare

import (
	"errors"
	"slices"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/internal/service/bundled"
	"seckillctl/reports"
)

// All stands for every strategy that can run the scenario.
const All = "all"

// Lineup is the rehearsals of a comparison, which differ in their strategy alone. There is at least one.
type Lineup struct {
	plans   []plan.Plan
	leftOut []reports.Absence
}

// Scenario returns the name of the scenario.
func (l Lineup) Scenario() string { return l.plans[0].Scenario.Name }

// Names lists the strategies.
func (l Lineup) Names() (names []string) {
	for _, p := range l.plans {
		names = append(names, p.Scenario.Stack.Strategy)
	}
	return names
}

// Plan checks the input of every rehearsal, before the first starts.
func Plan(options plan.Options, names []string) (l Lineup, err error) {
	p, err := plan.Read(options)
	if err != nil {
		return l, err
	}
	source := p.Source
	source.SetByFlag("stack.strategy", "--strategy")
	all := slices.Equal(names, []string{All})
	if all {
		names = bundled.StrategyNames()
	}
	for i, name := range names {
		p.Scenario.Stack.Strategy = name
		switch {
		case name == All:
			source.Problemf("stack.strategy", "all means every strategy, so do not name others with it")
		case slices.Contains(names[:i], name):
			source.Problemf("stack.strategy", "%q is named more than once; name each strategy once", name)
		case all && bundled.WhyUnfit(p.Scenario) != "":
			l.leftOut = append(l.leftOut, reports.Absence{Strategy: name, Reason: bundled.WhyUnfit(p.Scenario)})
		default:
			p.Check()
			l.plans = append(l.plans, p)
		}
	}
	if len(names) == 0 {
		source.Problemf("stack.strategy", "no strategy is named; give some, as in reference,lua-mq, or all")
	} else if len(l.leftOut) == len(names) {
		source.Problemf("stack.strategy", "no strategy can run this: %s", l.leftOut[0].Reason)
	}
	if err := source.Err(); err != nil {
		return l, eachOnce(err)
	}
	for _, p := range l.plans {
		if err := stack.Installed(p.Scenario); err != nil {
			return l, err
		}
	}
	return l, nil
}

// eachOnce drops the repeats of a mistake that was found again for every strategy.
func eachOnce(err error) error {
	problems, _ := errors.AsType[input.Problems](err)
	var distinct input.Problems
	for _, problem := range problems {
		if !slices.Contains(distinct, problem) {
			distinct = append(distinct, problem)
		}
	}
	return distinct
}
