package stack

import (
	"context"
	"errors"

	"seckillctl/scenarios"
)

// part is one way to provide the queue or the ledger.
type part struct {
	name string
	// installed says how to install the part's programs, if they are missing. It is nil for one that is compiled in.
	installed func() error
	// start sets the stack's node, URL and version for the part.
	start func(*Stack, context.Context) error
}

// Locator gives the URL of a part, as reached at the address of its node or of a link to it.
type Locator func(address string) string

func names(parts []part) (list []string) {
	for _, p := range parts {
		list = append(list, p.name)
	}
	return list
}

func named(parts []part, name string) part {
	for _, p := range parts {
		if p.name == name {
			return p
		}
	}
	return part{}
}

// Installed fails, with the command to install them, if a valid scenario needs programs that this machine lacks.
func Installed(scenario scenarios.Scenario) (missing error) {
	if NeedsRealRedis(scenario) {
		_, missing = RedisProgram()
	}
	for _, p := range []part{named(brokers, scenario.Stack.Queue), named(databases, scenario.Stack.DB)} {
		if p.installed != nil {
			missing = errors.Join(missing, p.installed())
		}
	}
	return missing
}
