// Package plan reads a scenario and a target file, applies the user's options, and checks the result before anything
// is started.
package plan

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/load"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/service"
	"seckillctl/internal/service/bundled"
	"seckillctl/internal/service/own"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

// Options are what the user asked for.
type Options struct {
	Scenario      string // a built-in name or a file
	ScenarioNamed bool   // by the user, and not as the command's default
	Overrides     Overrides
	Faults        []string // as KIND[:PART]@AT[+FOR]; if not nil, they replace the scenario's
	NeedsFaults   bool     // a scenario with no fault is a mistake
	SetsLoad      bool     // the caller will replace the scenario's load
	Target        Target
	Version       string
	Progress      io.Writer // also gets the warnings
}

// Plan is the input of a rehearsal.
type Plan struct {
	rehearsal.Plan
	File    *targetfile.File // nil rehearses the reference server
	Source  *input.Source    // collects the mistakes in the scenario and the options
	Options Options
}

// Make returns a plan that is ready to run.
func Make(options Options) (Plan, error) {
	p, err := Read(options)
	if err == nil {
		err = p.Complete()
	}
	return p, err
}

// Read reads the files, and applies the options. The caller may change the scenario before it calls Complete.
func Read(options Options) (p Plan, err error) {
	p.Options, p.Version, p.Progress = options, options.Version, options.Progress
	builtIn := slices.Contains(scenarios.Names(), options.Scenario)
	if p.Scenario, p.Source, err = scenarios.Load(options.Scenario); err != nil {
		if p.Source != nil && p.Source.HasStray("url") && p.Source.HasStray("buy") {
			err = input.Errorf(options.Scenario, "this is a target file; name it with --target")
		}
		return p, err
	}
	if options.Target.Path != "" {
		if err := p.readTarget(builtIn); err != nil {
			return p, err
		}
	}
	if p.Scenario.Sale.TakesStock == scenarios.AtPayment && !p.Scenario.Crowd.FollowsUp() && !p.Source.Has("crowd.pays") {
		p.Scenario.Crowd.Pays = 100 // or no stock would be taken
	}
	options.Overrides.Apply(&p.Scenario, p.Source)
	if applyFaults(options.Faults, p.File, &p.Scenario, p.Source); p.Source.Err() != nil {
		return p, p.Source.Err()
	}
	if options.Faults != nil && options.NeedsFaults && !options.ScenarioNamed {
		p.Scenario.Name = nameAfter(p.Scenario.Faults) // the default scenario is named after a fault that is gone
	}
	if !builtIn {
		p.warnOfDefaults(options.Scenario)
	}
	p.ExactCrowd = options.Overrides.Has("users") || p.Source.Has("crowd.users") && !builtIn
	if p.File != nil && options.Overrides.Settings != nil {
		return p, input.Errorf("--set", "this sets up the reference server, which --target does not start; "+
			"remove --set or --target")
	}
	return p, nil
}

func (p *Plan) readTarget(builtInScenario bool) (err error) {
	options := p.Options
	if p.File, err = options.Target.Load(); err != nil {
		return err
	}
	if p.Scenario.Sale = p.File.Sale; builtInScenario {
		p.Scenario.About = "" // it describes the reference server's sale
	}
	chosen := options.Faults != nil || options.ScenarioNamed && len(p.Scenario.Faults) > 0
	if options.NeedsFaults && !chosen {
		return input.Errorf(options.Target.Path, "no fault is chosen; %s", own.OfferFaults(p.File))
	}
	return nil
}

// warnOfDefaults comes before the load, since the default rate can overwhelm a service that is not ready for it.
func (p *Plan) warnOfDefaults(file string) {
	rate := ""
	if !p.Source.Has("load") && !p.Options.Overrides.Has("qps") && !p.Options.SetsLoad {
		rate = fmt.Sprintf(" The run will send %s requests a second for %s; set load or --qps to send fewer.",
			humanize.Comma(int64(p.Scenario.Load[0].QPS)), p.Scenario.Length())
	}
	if p.Source.Empty() {
		fmt.Fprintf(p.Progress, "Warning: %s sets nothing, so every default applies.%s\n", file, rate)
	} else if rate != "" {
		fmt.Fprintf(p.Progress, "Warning: %s sets no load, so the default applies.%s\n", file, rate)
	}
}

// Check fits the load to the stock, and records in Source what is wrong with the plan.
func (p *Plan) Check() {
	if p.Scenario.Validate(p.Source); p.Source.Err() == nil {
		if users := load.FitToStock(&p.Scenario, p.Source); !p.Options.Overrides.Has("users") {
			p.Scenario.Crowd.Users = max(p.Scenario.Crowd.Users, users)
		}
	}
	chaos.ValidateTimes(p.Scenario, p.Source)
	if p.File == nil {
		bundled.Validate(p.Scenario, p.Source)
	} else {
		p.Options.Overrides.refuseStack(p.File, p.Source)
		own.Validate(p.File, p.Scenario, p.Source)
	}
	if p.Options.NeedsFaults && len(p.Scenario.Faults) == 0 {
		p.Source.Problemf("", "this scenario has no faults; "+
			"add one, as with --fault queue-kill@3s+2s, or use `seckillctl run`")
	}
}

// Complete checks the plan. Then it looks for the reference stack's programs, or reads the service's users.
func (p *Plan) Complete() (err error) {
	if p.Check(); p.Source.Err() != nil {
		return p.Source.Err()
	}
	if p.File == nil {
		return stack.Installed(p.Scenario)
	}
	if p.Users == nil && !p.File.UsersAwaitSetup() {
		p.Users, err = p.File.ReadUsers(p.WantedUsers())
	}
	return cmp.Or(err, stack.CanStart(p.File.Parts, p.Scenario.Stack.Runtime))
}

// System returns the thing that the plan tests.
func (p Plan) System() service.System {
	if p.File == nil {
		return new(bundled.System)
	}
	return own.New(p.File)
}
