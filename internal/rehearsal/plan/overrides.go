package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/bundled"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

// Overrides are the values that replace keys of a scenario.
type Overrides struct {
	Flags    map[string]string // by the name of an entry of Flags
	Settings []string          // of the reference server, as KEY=VALUE
}

// Flag is a flag that replaces a key of the scenario.
type Flag struct {
	Name, Usage string
	Choices     []string // nil if it takes any value

	key string
	set func(s *scenarios.Scenario, text string) error
}

// Flags are applied in this order.
var Flags = []Flag{
	count("users", "crowd.users", "`number` of buyers", func(s *scenarios.Scenario) *int { return &s.Crowd.Users }),
	count("clicks", "crowd.clicks", "`number` of requests that each buyer sends at once",
		func(s *scenarios.Scenario) *int { return &s.Crowd.Clicks }),
	count("stock", "sale.stock", "`number` of units on sale",
		func(s *scenarios.Scenario) *int { return &s.Sale.Stock }),
	{Name: "qps", key: "load", set: setRate,
		Usage: "send at one constant `rate`, which removes all the scenario's stages and bursts; " +
			"\"max\" sends as fast as replies arrive"},
	{Name: "duration", key: "load", set: setLength,
		Usage: "total `duration` of the load; the stages are scaled to fit"},
	count("connections", "client.connections", "`number` of connections",
		func(s *scenarios.Scenario) *int { return &s.Client.Connections }),
	{Name: "timeout", key: "client.timeout", set: setTimeout, Usage: "how long to wait for a reply, as a `duration`"},
	duration("settle", "settle.timeout",
		"longest `duration` to wait after the load for stock and orders to stop changing",
		func(s *scenarios.Scenario) *scenarios.Duration { return &s.Settle.Timeout }),
	{Name: "seed", key: "seed", set: setSeed, Usage: "random seed, as a whole `number`"},
	choice("strategy", "design that the reference server uses (see \"seckillctl list\")",
		func(s *scenarios.Scenario) *string { return &s.Stack.Strategy }),
	count("servers", "stack.servers", "`number` of API instances",
		func(s *scenarios.Scenario) *int { return &s.Stack.Servers }),
	choice("redis", "Redis topology", func(s *scenarios.Scenario) *string { return &s.Stack.Redis }),
	choice("queue", "message queue", func(s *scenarios.Scenario) *string { return &s.Stack.Queue }),
	choice("db", "database for the orders", func(s *scenarios.Scenario) *string { return &s.Stack.DB }),
	choice("runtime", "runtime that starts Redis, the queue and the database",
		func(s *scenarios.Scenario) *string { return &s.Stack.Runtime }),
	choice("gateway", "gateway in front of the API instances",
		func(s *scenarios.Scenario) *string { return &s.Stack.Gateway }),
	duration("work", "stack.work", "`duration` of the simulated business logic in each purchase",
		func(s *scenarios.Scenario) *scenarios.Duration { return &s.Stack.Work }),
}

// described are the flags that can make the description of a scenario untrue.
var described = []string{"users", "clicks", "stock", "qps", "redis", "servers"}

func count(name, key, usage string, field func(*scenarios.Scenario) *int) Flag {
	return Flag{Name: name, Usage: usage, key: key, set: func(s *scenarios.Scenario, text string) error {
		number, err := input.ParseCount(text)
		*field(s) = int(number)
		return err
	}}
}

func duration(name, key, usage string, field func(*scenarios.Scenario) *scenarios.Duration) Flag {
	return Flag{Name: name, Usage: usage, key: key, set: func(s *scenarios.Scenario, text string) error {
		return field(s).UnmarshalText([]byte(text))
	}}
}

func choice(name, usage string, field func(*scenarios.Scenario) *string) Flag {
	flag := Flag{Name: name, Usage: "`name` of the " + usage, Choices: stack.Choices[name], key: "stack." + name}
	if name == "strategy" { // too many for the usage
		flag.Choices = bundled.StrategyNames()
	} else {
		flag.Usage += ": " + strings.Join(flag.Choices, ", ")
	}
	flag.set = func(s *scenarios.Scenario, text string) error {
		*field(s) = text
		return nil
	}
	return flag
}

func setSeed(s *scenarios.Scenario, text string) (err error) {
	s.Seed, err = input.ParseCount(text)
	return err
}

// setRate keeps the load's length or, if it is all bursts, its number of requests.
func setRate(s *scenarios.Scenario, text string) error {
	var rate scenarios.Rate
	if err := rate.UnmarshalText([]byte(text)); err != nil {
		return err
	}
	hasThresholds := func(stage scenarios.Stage) bool { return stage.Thresholds != nil }
	if len(s.Load) > 1 && slices.ContainsFunc(s.Load, hasThresholds) {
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
		if s.Load[0].Burst == 0 { // a burst needs a longer timeout than a steady rate does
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
		stretched := time.Duration(float64(s.Load[i].For) / float64(was) * float64(length))
		s.Load[i].For = scenarios.Duration(stretched.Round(time.Microsecond))
	}
	return nil
}

func setTimeout(s *scenarios.Scenario, text string) error {
	for i := range s.Load {
		s.Load[i].Timeout = 0
	}
	return s.Client.Timeout.UnmarshalText([]byte(text))
}

// Has reports whether the user gave the flag.
func (o Overrides) Has(flag string) bool {
	_, given := o.Flags[flag]
	return given
}

// Apply changes the scenario, and records in source the values that are wrong.
func (o Overrides) Apply(scenario *scenarios.Scenario, source *input.Source) {
	for _, flag := range Flags {
		if text, given := o.Flags[flag.Name]; given {
			source.SetByFlag(flag.key, "--"+flag.Name)
			if slices.Contains(described, flag.Name) {
				scenario.About = ""
			}
			if err := flag.set(scenario, text); err != nil {
				source.Problemf(flag.key, "%v", err)
			}
		}
	}
	applySettings(o.Settings, scenario, source)
}

func (o Overrides) refuseStack(file *targetfile.File, source *input.Source) {
	for _, flag := range Flags {
		if strings.HasPrefix(flag.key, "stack.") && o.Has(flag.Name) && (flag.Name != "runtime" || file.Parts == nil) {
			source.Problemf(flag.key, "this sets up the reference stack, which --target does not start; "+
				"remove this flag or --target")
		}
	}
}

// applySettings reads each --set as the one key of a config file.
func applySettings(pairs []string, scenario *scenarios.Scenario, source *input.Source) {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		key = strings.TrimPrefix(key, "server.")
		source.SetByFlag("server."+key, "--set "+key)
		if key == "" || value == "" {
			source.SetByFlag("server", "--set")
			source.Problemf("server", "%q is not KEY=VALUE; write it as in guards.enabled=false", pair)
			continue
		}
		for _, name := range slices.Backward(strings.Split(key, ".")) {
			value = fmt.Sprintf("{%q: %s}", name, value)
		}
		_, err := input.DecodeYAML("", []byte(value), &scenario.Server)
		problems, _ := errors.AsType[input.Problems](err)
		for _, problem := range problems {
			source.Problemf("server."+key, "%s", strings.TrimPrefix(problem.Message, key+": "))
		}
		if err != nil && problems == nil {
			source.Problemf("server."+key, "%v", err)
		}
	}
}
