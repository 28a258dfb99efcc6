package own

import (
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

// Validate records in source what the scenario asks for and the target file does not describe.
func Validate(file *targetfile.File, scenario scenarios.Scenario, source *input.Source) {
	for i, fault := range scenario.Faults {
		if key := input.Item("faults", i); !slices.Contains(file.FaultNames(), fault.Kind) {
			source.Problemf(key, "%s has no fault %q; %s", file.Path, fault.Kind, OfferFaults(file))
		} else if fault.Lag != nil {
			source.Problemf(key+".lag", "your own fault commands take no lag; remove it")
		}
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
	if crowd.Quantity.Max > 1 && !file.UsesQuantity() {
		source.Problemf("crowd.quantity", "no request in %s uses {{quantity}}, so the quantity would never be sent; "+
			"add it to the buy request", file.Path)
	}
}

// OfferFaults tells the user which faults they can choose.
func OfferFaults(file *targetfile.File) string {
	defined := file.FaultNames()
	if len(defined) == 0 {
		return "the target file defines no faults, so add one, as in " +
			"faults: {queue-kill: {inject: COMMAND, heal: COMMAND}}"
	}
	return fmt.Sprintf("choose a fault with --fault, for example --fault %s@3s+2s; the target file defines: %s",
		defined[0], strings.Join(defined, ", "))
}
