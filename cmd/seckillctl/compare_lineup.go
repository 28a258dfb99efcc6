package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/reports"
)

const allStrategies = "all"

// lineup is the rehearsals of a comparison, which differ in their strategy alone. There is at least one.
type lineup struct {
	plans   []rehearsal.Plan
	leftOut []reports.Absence
}

func (l lineup) names() (names []string) {
	for _, plan := range l.plans {
		names = append(names, plan.Scenario.Stack.Strategy)
	}
	return names
}

// makeLineup checks the input of every rehearsal, before the first starts.
func makeLineup(cmd *cobra.Command, scenario string, flags rehearsalFlags, names []string) (l lineup, err error) {
	plan, source, err := readPlan(cmd, scenario, flags)
	if err != nil {
		return l, err
	}
	source.SetByFlag("stack.strategy", "--strategy")
	all := slices.Equal(names, []string{allStrategies})
	if all {
		names = strategyNames()
	}
	for i, name := range names {
		plan.Scenario.Stack.Strategy = name
		switch {
		case name == allStrategies:
			source.Problemf("stack.strategy", "all stands for every strategy; give it alone")
		case slices.Contains(names[:i], name):
			source.Problemf("stack.strategy", "%q is named more than once; name each strategy once", name)
		case all && misfit(plan.Scenario) != "":
			l.leftOut = append(l.leftOut, reports.Absence{Strategy: name, Reason: misfit(plan.Scenario)})
		default:
			checkPlan(cmd, &plan, source)
			l.plans = append(l.plans, plan)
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
	for _, plan := range l.plans {
		if err := stack.Installed(plan.Scenario); err != nil {
			return l, cannotRun(err)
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
