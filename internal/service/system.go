// Package service defines the System that a rehearsal tests. Its kinds are in the folders bundled (the reference
// server and its stores) and own (a user's service). The other folders describe a service to the rehearsal: its target
// file, requests, replies, buyers and probes.
package service

import (
	"context"
	"fmt"
	"strings"
	"time"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/progress"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

// System is the thing under test. A rehearsal never asks which kind it has.
//
// Each rehearsal calls Start once, and Stop once even if Start has failed. One System serves any number of
// rehearsals, one after another, and may keep running whatever a fresh sale does not need to restart.
type System interface {
	// Start returns a fresh sale that is ready for buyers.
	Start(ctx context.Context, run Run) (Sale, error)
	// Describe adds what is known of the system to the record of the run. It also works after Start has failed.
	Describe(run *history.Run)
	// Processes returns the ids of the processes whose CPU and memory are recorded, by name.
	Processes() map[string]int

	// Schedule returns the faults to inject, in the form that chaos.Runner takes.
	Schedule(scenario scenarios.Scenario) [][]scenarios.Fault
	chaos.System

	// Check is asked after the audit. A doubt keeps the run from passing; an error means that there is no verdict.
	Check(ctx context.Context) (doubt string, err error)
	// Stop ends the sale and stores the logs. It does its work even if ctx has ended.
	Stop(ctx context.Context) error
	// Close ends what the system has kept running. Whoever made the system calls it, after the last rehearsal.
	Close()
}

// Dissected is a System whose calls to its stores can be watched and broken one by one.
type Dissected interface {
	System
	// Observe must be called before the first Start.
	Observe(stack.Observers)
	// Stack is that of the present rehearsal.
	Stack() *stack.Stack
	// RestartNext makes the next Start restart the servers and workers, and empty the queues of started brokers.
	RestartNext()
}

// Run is what a System is told about one rehearsal.
type Run struct {
	target.Run // its LoadStart is set only if the user chose one

	LogDir  string
	Display *progress.Display
	Abort   func(error)        // ends the rehearsal, as when a node exits that nobody killed
	Exited  func(history.Exit) // is told when a part of the user's ends by itself
}

// Sale is a sale that a System has started.
type Sale struct {
	File   *targetfile.File
	Target *target.Target
	// LoadStart is the moment that the sale's opening and closing times count from. If it is zero, any will do.
	LoadStart time.Time
	// AfterWarmUp is set if the service is to be warmed up first. It makes the sale fresh again, and returns it.
	AfterWarmUp func(context.Context) (Sale, error)
}

// EndedEarly is the error for a part that has ended before the load.
func EndedEarly(exit history.Exit) error {
	said := "it has logged nothing"
	if exit.Log != nil {
		said = "the end of its log:\n  " + strings.Join(exit.Log, "\n  ")
	}
	return fmt.Errorf("%s ended by itself (%s) before the load; check that its program is installed, and that it "+
		"stays in the foreground; if it has gone into the background, you must stop it yourself\n%s", exit.Part, exit.How, said)
}
