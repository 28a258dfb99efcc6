// Package targetfile parses and checks a target file. Package target uses the result in a run.
package targetfile

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/command"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/metrics"
	"seckillctl/internal/service/part"
	"seckillctl/internal/service/probe"
	"seckillctl/internal/service/request"
	"seckillctl/internal/service/secrets"
	"seckillctl/internal/service/users"
	"seckillctl/scenarios"
)

const (
	defaultCommandTimeout = time.Minute
	maxWarmUp             = 10 * time.Minute
)

// File is a target file that has been checked. Nothing in it may be changed after Load, so any number of runs can
// share it. A step, a request or a command is nil if the file has none.
type File struct {
	Path      string
	Sale      scenarios.Sale
	Endpoints []transport.Endpoint
	Secrets   *secrets.Set // that the file and the environment give

	Steps
	Ready *request.Template
	Scope *request.Scope // the variables of all steps
	Users *users.Source

	Parts   []part.Spec // sorted by name
	Inits   []Init
	Compose string // the path of the Compose file
	// Variables lead straight to the parts. Until Locate, those that seckillctl chooses have stand-in values.
	Variables map[string]string
	WarmUp    time.Duration

	Reset, Setup, Teardown *command.Script
	Faults                 map[string]Fault
	CommandTimeout         time.Duration

	Probes  *probe.Plan
	Metrics *metrics.Plan

	text         []byte
	allowedHosts []string
}

// Fault is the user's commands for one fault. Heal and Confirm may be nil.
type Fault struct{ Inject, Heal, Confirm *command.Script }

// compiler fills in a File.
type compiler struct {
	*parse.Context
	file *File
}

// Load reads and checks a target file. It opens no connection.
// The file may send load only to loopback and to allowedHosts.
func Load(path string, allowedHosts []string) (*File, error) {
	text, err := input.ReadText(path, input.MaxYAMLBytes)
	if err != nil {
		return nil, err
	}
	return (&File{Path: path, text: text, allowedHosts: allowedHosts}).compile(nil)
}

// Locate returns the file with the variables of parts that have started.
func (f *File) Locate(variables map[string]string) (*File, error) {
	located := &File{
		Path: f.Path, text: f.text, allowedHosts: f.allowedHosts,
		Parts: f.Parts, Inits: f.Inits, Compose: f.Compose, Variables: variables,
	}
	return located.compile(f.Secrets)
}

// compile fills in the file from its text. If it is compiled for the second time, the parts have been checked, and
// known holds their secrets.
func (f *File) compile(known *secrets.Set) (*File, error) {
	spec := fileSpec{
		Sale: scenarios.Sale{PerUser: 1}, Users: users.DefaultSpec(),
		CommandTimeout: scenarios.Duration(defaultCommandTimeout),
	}
	source, err := input.DecodeYAML(f.Path, f.text, &spec)
	if err != nil {
		return nil, err
	}
	c := compiler{parse.NewContext(f.Path, source), f}
	f.Scope, f.Secrets = request.NewScope(), c.Secrets
	if known == nil {
		c.declareParts(spec)
		c.compileEndpoints(spec)
		c.connectParts(spec)
	} else {
		c.Variables = f.Variables
		c.Secrets.Include(known)
		for _, p := range f.Parts { // a Compose file may have given it
			password := f.Variables[p.Variable("PASSWORD")]
			c.Secrets.Add(password)
			c.Secrets.Add(strings.TrimPrefix(url.UserPassword("", password).String(), ":")) // as it stands in the URL
		}
		c.compileEndpoints(spec)
	}
	f.Endpoints = c.Endpoints
	c.compileCommands(spec)
	c.compileSale(spec.Sale)
	if spec.Ready != nil {
		f.Ready = request.Compile(c.Context, "ready", *spec.Ready, nil)
	}
	if !source.Has("users.late") {
		spec.Users.Late = max(spec.Users.Late, lateBuyersFor(f.Sale))
	}
	f.Users = users.Compile(c.Context, spec.Users, f.Scope, f.HasSetup() || f.Reset != nil || f.Inits != nil)
	c.compileSteps(spec)
	c.requireStepsOfSale()
	f.Probes = probe.Compile(c.Context, spec.Audit, f.Sale.ItemIDs()...)
	if spec.Metrics != nil {
		f.Metrics = metrics.Compile(c.Context, *spec.Metrics)
	}
	if err := source.Err(); err != nil {
		return nil, err
	}
	return f, nil
}

func (c compiler) compileCommands(spec fileSpec) {
	f := c.file
	script := func(key, text string) *command.Script { return command.Compile(c.Context, key, text) }
	if f.CommandTimeout = spec.CommandTimeout.Std(); f.CommandTimeout == 0 {
		c.Problemf("command_timeout", "no command can finish in 0s; give it time, as in 60s")
	}
	f.Setup, f.Teardown = script("setup", spec.Setup), script("teardown", spec.Teardown)
	if f.Reset = script("reset", spec.Reset); f.Reset != nil && f.Parts == nil {
		c.Problemf("reset", "reset runs while the service's parts are stopped; add parts, or use setup instead")
	}
	if f.WarmUp = spec.WarmUp.Std(); f.WarmUp > maxWarmUp {
		c.Problemf("warm_up", "a warm-up lasts at most %s", maxWarmUp)
	} else if f.WarmUp > 0 && f.Setup == nil {
		c.Problemf("warm_up", "the warm-up uses the sale up; add a setup command that resets it while the service runs")
	}
	f.Faults = map[string]Fault{}
	for _, name := range slices.Sorted(maps.Keys(spec.Faults)) {
		key, fault := "faults."+name, spec.Faults[name]
		if fault.Inject == "" {
			c.Problemf(key, "say how to cause it, as in {inject: docker kill shop-mq, heal: docker start shop-mq}")
		}
		f.Faults[name] = Fault{
			script(key+".inject", fault.Inject), script(key+".heal", fault.Heal), script(key+".confirm", fault.Confirm),
		}
	}
}

// ReadUsers reads and checks the buyers. If UsersAwaitSetup, call it after the setup command.
func (f *File) ReadUsers(want users.Want) (*users.List, error) { return f.Users.Read(want) }

// UsersAwaitSetup reports whether the setup command may write the users file.
func (f *File) UsersAwaitSetup() bool { return f.Users.AwaitsSetup() }

// HasSetup reports whether a setup command may change the users file and the stores before the load.
func (f *File) HasSetup() bool { return f.Setup != nil }

// StartsParts reports whether the service exists only while seckillctl runs.
func (f *File) StartsParts() bool {
	return slices.ContainsFunc(f.Parts, func(p part.Spec) bool { return p.IsOurs() || p.Proxy != "" })
}

// HasPoll reports whether a buyer can ask what has become of a queued buy.
func (f *File) HasPoll() bool { return f.Poll != nil }

// HasPay reports whether a buyer can pay.
func (f *File) HasPay() bool { return f.Pay != nil }

// HasCancel reports whether a buyer can cancel.
func (f *File) HasCancel() bool { return f.Cancel != nil }

// UsesQuantity reports whether any request tells the service how many units the buyer wants.
func (f *File) UsesQuantity() bool { return f.Scope.UsedBy("quantity") != "" }

// Addresses is the number of URLs of the service.
func (f *File) Addresses() int { return len(f.Endpoints) }

// Defines reports whether the file has commands for a fault of that name.
func (f *File) Defines(fault string) bool {
	_, defined := f.Faults[fault]
	return defined
}

// FaultNames lists the faults that the file defines, sorted.
func (f *File) FaultNames() []string { return slices.Sorted(maps.Keys(f.Faults)) }

// ViewNames lists the views that the file defines, sorted.
func (f *File) ViewNames() []string { return slices.Sorted(maps.Keys(f.Views)) }

// ProbeKeys names the probes as the file does.
func (f *File) ProbeKeys() []string { return slices.Clone(f.Probes.Keys) }

// OrdersWarning is nil unless the orders query may merge or drop rows.
func (f *File) OrdersWarning() *probe.Warning { return f.Probes.OrdersWarning }
