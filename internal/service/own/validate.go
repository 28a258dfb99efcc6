package own

import (
	"fmt"
	"slices"
	"strings"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

// Validate records in source what the scenario asks for and the target file does not describe.
func Validate(file *targetfile.File, scenario scenarios.Scenario, source *input.Source) {
	for i, fault := range scenario.Faults {
		switch key := input.Item("faults", i); {
		case !isBuiltIn(file, fault):
			if fault.Lag != nil {
				source.Problemf(key+".lag", "your own fault commands take no lag; remove it")
			}
		case file.Parts != nil && slices.Contains(chaos.Names(), fault.Kind):
			chaos.ValidateOn(file.Parts, scenario, i, source)
		case file.Defines(fault.Kind):
			source.Problemf(key, "your own fault commands take no part; remove it")
		default:
			source.Problemf(key, "%s has no fault %q; %s", file.Path, fault.Kind, OfferFaults(file))
		}
	}
	if runtimes := stack.Choices["runtime"]; file.Parts != nil && !slices.Contains(runtimes, scenario.Stack.Runtime) {
		source.Problemf("stack.runtime", "%s", input.Unknown("runtime", scenario.Stack.Runtime, runtimes))
	}
	crowd := scenario.Crowd
	if crowd.Pays > 0 && !file.HasPay() {
		source.Problemf("crowd.pays", "%s has no pay step; add one, or remove pays", file.Path)
	}
	if crowd.PaysLate > 0 && !file.HasPay() {
		source.Problemf("crowd.pays_late", "%s has no pay step; add one, or remove pays_late", file.Path)
	}
	crowd.ValidateViews(source, file.Path, file.ViewNames())
	if crowd.Cancels > 0 && !file.HasCancel() {
		source.Problemf("crowd.cancels", "%s has no cancel step; add one, or remove cancels", file.Path)
	}
	if crowd.PaysAndCancels > 0 && (!file.HasPay() || !file.HasCancel()) {
		source.Problemf("crowd.pays_and_cancels", "%s needs both a pay step and a cancel step for this; "+
			"add them, or remove pays_and_cancels", file.Path)
	}
	if crowd.Resends > 0 && !file.CanTellResends() {
		source.Problemf("crowd.resends", "in %s a buy has no {{request_id}}, computed value or prepare step, so the "+
			"service could not tell a resend from a new buy; add its idempotency key to the request, or use crowd.clicks", file.Path)
	}
	if crowd.Quantity.Max > 1 && !file.UsesQuantity() {
		source.Problemf("crowd.quantity", "no request in %s uses {{quantity}}, so the quantity would never be sent; "+
			"add it to the buy request", file.Path)
	}
}

// OfferFaults tells the user which faults they can choose.
func OfferFaults(file *targetfile.File) string {
	defined := file.FaultNames()
	builtIn := slices.DeleteFunc(chaos.Choices(file.Parts), file.Defines)
	if len(defined)+len(builtIn) == 0 {
		return "the target file defines no faults, so name the service's parts in it, which the built-in faults " +
			"then work on, or add a fault, as in faults: {queue-kill: {inject: COMMAND, heal: COMMAND}}"
	}
	example, _, _ := strings.Cut(append(defined, builtIn...)[0], "|")
	offer := fmt.Sprintf("choose a fault with --fault, for example --fault %s@3s+2s", example)
	if len(defined) > 0 {
		offer += "; the target file defines: " + strings.Join(defined, ", ")
	}
	if len(builtIn) > 0 {
		offer += "; these built-in faults work on its parts:\n  " + strings.Join(builtIn, "\n  ")
	}
	return offer
}
