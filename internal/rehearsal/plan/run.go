package plan

import (
	"cmp"
	"context"

	"al.essio.dev/pkg/shellescape"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/service"
	"seckillctl/reports"
)

// Run rehearses the plan into a folder.
func (p Plan) Run(ctx context.Context, folder runfolder.Folder) (*reports.Report, error) {
	system := p.System()
	defer system.Close()
	return rehearsal.Run(ctx, system, p.In(folder))
}

// RunOneOf runs a step of a capacity search, or a row of a comparison, into a new folder. It fails if the run was
// interrupted, since the figures would be for another load.
func (p Plan) RunOneOf(ctx context.Context, system service.System, dir string) (*reports.Report, error) {
	folder, err := runfolder.Create(dir, "")
	if err != nil {
		return nil, err
	}
	report, err := rehearsal.Run(ctx, system, p.In(folder))
	return report, cmp.Or(err, ctx.Err())
}

// In gives the plan its folder, and the command that repeats it from there, which ends with extraFlags.
func (p Plan) In(folder runfolder.Folder, extraFlags ...string) rehearsal.Plan {
	command := "run"
	if p.Options.NeedsFaults {
		command = "chaos"
	}
	p.Folder, p.Repeat = folder, p.Command(command, folder, extraFlags...)
	return p.Plan
}

// Command writes a command line that uses the scenario which is stored in folder, on the same sale.
func (p Plan) Command(name string, folder runfolder.Folder, extraFlags ...string) string {
	words := append([]string{"seckillctl", name, folder.Path(runfolder.Scenario)}, p.Options.Target.Flags()...)
	if stock, given := p.Options.Overrides.Flags["stock"]; given && p.File != nil {
		words = append(words, "--stock", stock) // or the stock in the target file would replace it
	}
	return shellescape.QuoteCommand(append(words, extraFlags...))
}
