package plan

import (
	"fmt"
	"slices"
	"strings"

	"seckillctl/chaos"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

func applyFaults(specs []string, file *targetfile.File, scenario *scenarios.Scenario, source *input.Source) {
	if specs == nil {
		return
	}
	source.SetByFlag("faults", "--fault")
	scenario.Faults, scenario.About = nil, ""
	for _, spec := range specs {
		fault, err := chaos.ParseFault(spec)
		if err != nil {
			source.Problemf("faults", "%v", err)
		}
		if whole := fault.Kind + ":" + fault.Part; file != nil && file.Defines(whole) {
			fault.Kind, fault.Part = whole, ""
		}
		scenario.Faults = append(scenario.Faults, fault)
	}
}

// nameAfter names a run after the kinds of its faults.
func nameAfter(faults []scenarios.Fault) string {
	const mostNamed = 3
	var kinds []string
	for _, fault := range faults {
		if !slices.Contains(kinds, fault.Kind) {
			kinds = append(kinds, fault.Kind)
		}
	}
	if len(kinds) > mostNamed {
		return fmt.Sprint(len(faults), "-faults")
	}
	return strings.Join(kinds, "+")
}
