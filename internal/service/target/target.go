// Package target is a service as one run sees it: a target file, plus the buyers, logins, command logs and
// connections of that run.
package target

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/browser"
	"seckillctl/internal/service/command"
	"seckillctl/internal/service/metrics"
	"seckillctl/internal/service/probe"
	"seckillctl/internal/service/secrets"
	"seckillctl/internal/service/targetfile"
	"seckillctl/internal/service/users"
	"seckillctl/scenarios"
)

// Run is what a target is told of the run that it serves.
type Run struct {
	ID        string
	Scenario  scenarios.Scenario
	LoadStart time.Time // zero if it is not known in advance
}

// Target is a service in one run. Call SetUp, UseUsers and LogIn before sending anything else, and Close at the end.
// A step or a command is nil if the file has none.
type Target struct {
	File    *targetfile.File
	Path    string // of the file
	Pool    transport.Pool
	Probes  *probe.Probes
	Metrics *metrics.Reader // nil if the file names none
	Users   *users.Users    // nil until UseUsers
	Secrets *secrets.Set

	Login, Prepare, PayLink []*Step
	Views                   map[string]*Step
	Buy, Poll, Pay, Cancel  *Step
	LoginCheck              *Step // of keep_logins

	Teardown *command.Command
	Faults   map[string]Fault

	run   Run
	jars  *browser.Jars // nil unless buyers keep cookies
	setup *command.Command
	shell *command.Shell
}

// Fault is the user's commands for one fault. Heal and Confirm may be nil.
type Fault struct{ Inject, Heal, Confirm *command.Command }

// Open returns the target of one run. It opens no connection yet, and shares no changing state with other runs.
func Open(f *targetfile.File, run Run) *Target {
	known := &secrets.Set{}
	known.Include(f.Secrets)
	shell := &command.Shell{Dir: filepath.Dir(f.Path), Timeout: f.CommandTimeout, Secrets: known}
	t := &Target{
		File: f, Path: f.Path, Pool: transport.NewPool(f.Endpoints), Secrets: known, shell: shell,
		Probes: f.Probes.Open(shell, known, run.Scenario),
		setup:  shell.Command(f.Setup), Teardown: shell.Command(f.Teardown), Faults: map[string]Fault{},
	}
	t.Tell(run)
	for name, fault := range f.Faults {
		t.Faults[name] = Fault{shell.Command(fault.Inject), shell.Command(fault.Heal), shell.Command(fault.Confirm)}
	}
	if f.Metrics != nil {
		t.Metrics = f.Metrics.Open(known)
	}
	t.openSteps(f.Steps)
	return t
}

// Variables are what the user's commands are told of the run.
func (r Run) Variables() map[string]string {
	sale := r.Scenario.Sale
	variables := map[string]string{
		"SECKILL_STOCK": fmt.Sprint(sale.Stock), "SECKILL_USERS": fmt.Sprint(r.Scenario.Crowd.Users), "SECKILL_RUN_ID": r.ID,
	}
	if sale.Items != nil {
		stocks := phrase.Each(sale.ItemIDs(), func(id string) string { return fmt.Sprint(id, "=", (*sale.Items)[id]) })
		variables["SECKILL_ITEMS"] = strings.Join(stocks, " ")
	}
	if sale.Seats != nil {
		variables["SECKILL_SEATS"] = strings.Join(*sale.Seats, " ")
	}
	window := map[string]scenarios.Duration{"SECKILL_OPENS_MS": sale.Opens, "SECKILL_CLOSES_MS": sale.Closes}
	for name, offset := range window {
		if offset > 0 && !r.LoadStart.IsZero() {
			variables[name] = fmt.Sprint(r.LoadStart.Add(offset.Std()).UnixMilli())
		}
	}
	return variables
}

// Tell sets what the commands are told of the run. No command may be running.
func (t *Target) Tell(run Run) {
	t.run, t.shell.Env = run, nil
	for _, variables := range []map[string]string{t.File.Variables, run.Variables()} {
		for name, value := range variables {
			t.shell.Env = append(t.shell.Env, name+"="+value)
		}
	}
}

// GuardCommands sets the shell's Guard. No command may be running.
func (t *Target) GuardCommands(guard func(leader int) (release func())) { t.shell.Guard = guard }

// RunScript runs one of the file's commands, and keeps its output for the logs.
func (t *Target) RunScript(ctx context.Context, script *command.Script) error {
	return t.shell.Command(script).Run(ctx)
}

// UseUsers sets Users, and gives the last accounts of the crowd to the bots. The list must come from the same file.
func (t *Target) UseUsers(list *users.List, bots scenarios.Bots) (err error) {
	t.Secrets.Include(list.Secrets())
	if t.Users, err = list.ForRun(bots); err == nil && t.File.Cookies {
		t.jars = &browser.Jars{}
	}
	return err
}

// LearnSecrets masks the tokens of the users file from now on, even if the file has a mistake.
func (t *Target) LearnSecrets() { t.File.Users.LearnSecrets(t.Secrets) }

// WriteLogs stores what each command has printed. Call it last, when the most secrets are known.
func (t *Target) WriteLogs(dir string) error {
	t.jars.Each(t.learnCookies)
	return t.shell.WriteLogs(dir)
}

// Close drops the connections of the probes, the captures and the metrics.
func (t *Target) Close() {
	t.Probes.Close()
	for _, step := range t.steps() {
		step.reader.Close()
	}
	if t.Metrics != nil {
		t.Metrics.Close()
	}
}
