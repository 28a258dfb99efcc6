// Package capacity rehearses a sale at rising rates, to find the highest rate that meets the thresholds.
package capacity

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/ratesearch"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/internal/service"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

// Search is a capacity search whose input has been checked.
type Search struct {
	options Options
	first   plan.Plan // of the first step; the others differ only in their rate
}

// Plan reads and checks the input.
func Plan(files plan.Options, options Options) (*Search, error) {
	if err := options.validate(files.Target.Path != ""); err != nil {
		return nil, err
	}
	files.SetsLoad = true
	p, err := plan.Read(files)
	if err != nil {
		return nil, err
	}
	p.FewLateBuyers, p.Scenario.About = p.File == nil, ""
	p.Source.SetByFlag("load", "--duration")
	options.setThresholds(&p.Scenario.Thresholds, p.Source)
	if len(p.Scenario.Faults) > 0 {
		p.Source.Problemf("faults", "capacity is measured without faults; "+
			"remove them, and try the rate that it finds with `seckillctl chaos --qps`")
	}
	if p.File != nil && !p.File.HasSetup() && p.File.Reset == nil {
		p.Source.SetByFlag("target", "--target")
		p.Source.Problemf("target", "every step needs a fresh sale; give %s a `setup` command that resets it",
			p.File.Path)
	}
	s := &Search{options: options, first: p}
	if s.first, err = s.step(min(options.first(), options.most())); err != nil {
		return nil, err
	}
	plan.WarnOfProbes(p.Progress, p.File)
	return s, nil
}

func (s *Search) step(qps int) (plan.Plan, error) {
	p := s.first
	p.Scenario.Load = []scenarios.Stage{{QPS: scenarios.Rate(qps), For: s.options.stepLength()}}
	err := p.Complete()
	return p, err
}

// Scenario returns the name of the scenario.
func (s *Search) Scenario() string { return s.first.Scenario.Name }

// Run stores what it has found after every step, so that even a kill loses none. It always returns the findings; an
// error says why the search could not go on. An interrupt is no error.
func (s *Search) Run(ctx context.Context, folder runfolder.Folder) (*reports.Capacity, error) {
	instances := s.first.Scenario.Stack.Servers
	if s.first.File != nil {
		instances = s.first.File.Addresses()
	}
	found := reports.NewCapacity(reports.CapacityQuestion{
		Scenario: s.first.Scenario, Cores: runtime.NumCPU(),
		Instances: valueOr(s.options.Instances, instances), Peak: valueOr(s.options.Peak, 0),
		Repeat: s.first.Command("capacity", folder, s.options.flags()...),
	})
	failure := cmp.Or(folder.WriteScenario(s.first.Scenario), found.Save(folder))
	system, rates := s.first.System(), ratesearch.Search{Start: s.options.first(), Max: s.options.most()}
	defer system.Close()
	for qps := rates.Next(nil); qps > 0 && failure == nil; qps = rates.Next(found.Tries()) {
		failure = cmp.Or(s.try(ctx, system, qps, folder, found), found.Save(folder))
	}
	switch {
	case failure == nil:
		found.Conclude()
	case ctx.Err() != nil:
		failure = nil
	default:
		found.Status = reports.Broken
	}
	return found, cmp.Or(found.Save(folder), failure)
}

func (s *Search) try(
	ctx context.Context, system service.System, qps int, folder runfolder.Folder, found *reports.Capacity,
) error {
	p, err := s.step(qps)
	if err != nil {
		return err
	}
	number := len(found.Steps) + 1
	dir := fmt.Sprintf("step-%02d", number)
	fmt.Fprintf(p.Progress, "Step %d: %d buys a second\n", number, qps)
	report, err := p.RunOneOf(ctx, system, folder.Path(dir))
	if err != nil {
		return err
	}
	result, err := found.Add(qps, dir, report)
	fmt.Fprintf(p.Progress, "%s\n\n", result)
	return err
}
