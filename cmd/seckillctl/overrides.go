package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

// override is a flag that replaces a key of the scenario. They are applied in the order of the table.
type override struct {
	flag, key, usage string
	set              func(s *scenarios.Scenario, text string) error
}

var overrides = []override{
	count("users", "crowd.users", "`number` of buyers", func(s *scenarios.Scenario) *int { return &s.Crowd.Users }),
	count("clicks", "crowd.clicks", "`number` of requests that each buyer sends at once", func(s *scenarios.Scenario) *int { return &s.Crowd.Clicks }),
	count("stock", "sale.stock", "`number` of units on sale", func(s *scenarios.Scenario) *int { return &s.Sale.Stock }),
	{"qps", "load", "one constant `rate` in place of the stages, or max for as fast as replies come", setRate},
	{"duration", "load", "stretch or shrink the load to this `time`", setLength},
	count("connections", "client.connections", "`number` of connections", func(s *scenarios.Scenario) *int { return &s.Client.Connections }),
	{"timeout", "client.timeout", "`time` to wait for a reply", setTimeout},
	{"settle", "settle.timeout", "longest `time` to wait for the stores to stop moving", func(s *scenarios.Scenario, text string) error {
		return s.Settle.Timeout.UnmarshalText([]byte(text))
	}},
	{"seed", "seed", "`number` that decides every random choice", func(s *scenarios.Scenario, text string) (err error) {
		s.Seed, err = input.ParseCount(text)
		return err
	}},
	choice("strategy", "design that the bundled server sells by (see list)", func(s *scenarios.Scenario) *string { return &s.Stack.Strategy }),
	count("servers", "stack.servers", "`number` of API instances", func(s *scenarios.Scenario) *int { return &s.Stack.Servers }),
	choice("redis", "Redis topology", func(s *scenarios.Scenario) *string { return &s.Stack.Redis }),
	choice("queue", "message queue", func(s *scenarios.Scenario) *string { return &s.Stack.Queue }),
	choice("db", "ledger database", func(s *scenarios.Scenario) *string { return &s.Stack.DB }),
	choice("runtime", "runtime of the stack's nodes", func(s *scenarios.Scenario) *string { return &s.Stack.Runtime }),
	choice("gateway", "gateway in front of the instances", func(s *scenarios.Scenario) *string { return &s.Stack.Gateway }),
	{"work", "stack.work", "`time` that stands for business logic in each purchase", func(s *scenarios.Scenario, text string) error {
		return s.Stack.Work.UnmarshalText([]byte(text))
	}},
}

// described are the flags that can make a scenario's about untrue.
var described = []string{"users", "clicks", "stock", "qps", "redis", "servers"}

func count(flag, key, usage string, field func(*scenarios.Scenario) *int) override {
	return override{flag, key, usage, func(s *scenarios.Scenario, text string) error {
		number, err := input.ParseCount(text)
		*field(s) = int(number)
		return err
	}}
}

func choice(flag, usage string, field func(*scenarios.Scenario) *string) override {
	if valid := stack.Choices[flag]; valid != nil {
		usage += ": " + strings.Join(valid, ", ")
	}
	return override{flag, "stack." + flag, "`name` of the " + usage, func(s *scenarios.Scenario, text string) error {
		*field(s) = text
		return nil
	}}
}

// setRate keeps the load's length or, if it is all bursts, its number of requests.
func setRate(s *scenarios.Scenario, text string) error {
	var rate scenarios.Rate
	if err := rate.UnmarshalText([]byte(text)); err != nil {
		return err
	}
	if len(s.Load) > 1 && slices.ContainsFunc(s.Load, func(stage scenarios.Stage) bool { return stage.Thresholds != nil }) {
		return errors.New("this would replace stages that have thresholds of their own; change their rates in the file")
	}
	length := s.Length()
	if length == 0 && rate > 0 {
		for _, stage := range s.Load {
			length += time.Duration(stage.Requests()) * time.Second / time.Duration(rate)
		}
	}
	if length == 0 {
		length = scenarios.Default().Length()
	}
	stage := scenarios.Stage{QPS: rate, For: scenarios.Duration(length)}
	if len(s.Load) == 1 {
		stage.Thresholds = s.Load[0].Thresholds
		if s.Load[0].Burst == 0 { // a burst's timeout is for a queue that a rate does not make
			stage.Timeout = s.Load[0].Timeout
		}
	}
	s.Load = []scenarios.Stage{stage}
	return nil
}

func setLength(s *scenarios.Scenario, text string) error {
	var length scenarios.Duration
	if err := length.UnmarshalText([]byte(text)); err != nil {
		return err
	}
	was := s.Length()
	if was == 0 {
		return errors.New("this load is a burst, which has no length; add --qps")
	}
	for i := range s.Load {
		s.Load[i].For = scenarios.Duration(time.Duration(float64(s.Load[i].For) / float64(was) * float64(length)).Round(time.Microsecond))
	}
	return nil
}

func setTimeout(s *scenarios.Scenario, text string) error {
	for i := range s.Load {
		s.Load[i].Timeout = 0
	}
	return s.Client.Timeout.UnmarshalText([]byte(text))
}

// addOverrides gives cmd the named overrides, or all of them, except any that it has declared in its own way.
func addOverrides(cmd *cobra.Command, only ...string) {
	cmd.Flags().SortFlags = false
	for _, o := range overrides {
		if only != nil && !slices.Contains(only, o.flag) || cmd.Flags().Lookup(o.flag) != nil {
			continue
		}
		cmd.Flags().String(o.flag, "", o.usage)
		values := stack.Choices[o.flag]
		if o.flag == "strategy" {
			values = strategyNames()
		}
		completeWith(cmd, o.flag, values)
	}
	addSetFlag(cmd)
}

func completeWith(cmd *cobra.Command, flag string, values []string) {
	if err := cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)); err != nil {
		panic(fmt.Sprintf("--%s is not declared: %v", flag, err))
	}
}

func applyOverrides(flags *pflag.FlagSet, scenario *scenarios.Scenario, source *input.Source) {
	for _, o := range overrides {
		if flags.Changed(o.flag) && flags.Lookup(o.flag).Value.Type() == "string" { // otherwise the command has its own use for it
			source.SetByFlag(o.key, "--"+o.flag)
			if slices.Contains(described, o.flag) {
				scenario.About = ""
			}
			if err := o.set(scenario, flags.Lookup(o.flag).Value.String()); err != nil {
				source.Problemf(o.key, "%v", err)
			}
		}
	}
	applySettings(flags, scenario, source)
}
