// Package rehearsal runs the five steps of one rehearsal. This file names them; start.go, drive.go and audit.go hold
// the first three. The folders below hold its callers (compare, capacity and shards), and what prepares their input.
package rehearsal

import (
	"context"
	"errors"
	"io"
	"time"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/progress"
	"seckillctl/internal/service"
	"seckillctl/internal/service/users"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

// Plan is a rehearsal whose files and flags have been checked.
type Plan struct {
	Scenario      scenarios.Scenario
	Users         *users.List // nil reads them once the service has started
	ExactCrowd    bool        // the user chose the size of the crowd, so having fewer users is an error
	FewLateBuyers bool        // with a large stock, many late buyers would keep a slow design busy for minutes
	StartAt       time.Time   // zero starts the load as soon as all is ready

	ID           string // "" draws one
	Folder       runfolder.Folder
	Repeat       string // the command that repeats the run
	Version      string
	Progress     io.Writer
	EvidenceOnly bool // no report is rendered; `report` can make one from the evidence
}

// Run rehearses a sale, and leaves the evidence and the report in the plan's folder. Cancelling ctx makes the run
// inconclusive. An error means that something outside the sale went wrong, and then there is no verdict to trust.
func Run(ctx context.Context, system service.System, plan Plan) (*reports.Report, error) {
	return Perform(ctx, system, plan, func(ctx context.Context, run *Recorder) error {
		// 1. Start the service.
		sale, err := Start(ctx, run, system, WholeLoad{})
		if err != nil {
			return err
		}
		defer sale.Close()

		// 2. Drive the load and the faults.
		sale.Drive(ctx)

		// 3. Record the evidence. The requests are in the history already, and the stores are read now.
		return sale.Audit(ctx)
	})
}

// Perform runs the first three steps, which differ for a shard and for a merge. Then it stops the system, and takes the
// last two steps. It takes them even if the others have failed, so that every run folder has a report.
func Perform(ctx context.Context, system service.System, plan Plan, firstSteps Steps) (*reports.Report, error) {
	display := progress.New(plan.Progress)
	defer display.Close()
	failure, err := (&Recorder{Plan: plan, Display: display}).record(ctx, system, firstSteps)
	if err != nil {
		return nil, err
	}

	// 4. Judge the evidence, from the folder alone.
	report, err := reports.Recheck(plan.Folder.Dir)

	// 5. Render the reports.
	if err == nil && !plan.EvidenceOnly {
		err = report.Save(plan.Folder.Dir)
	}
	return report, errors.Join(failure, err)
}
