package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

const (
	maxFaults = 100
	maxLength = time.Hour
	maxLag    = 10 * time.Second
)

// ParseFault reads KIND[:PART]@AT[+FOR].
func ParseFault(spec string) (fault scenarios.Fault, err error) {
	kind, times, hasTime := strings.Cut(spec, "@")
	if !hasTime || kind == "" {
		return fault, fmt.Errorf("%q is not KIND[:PART]@AT[+FOR], as in queue-kill@3s+2s or kill:worker@3s", spec)
	}
	at, length, hasLength := strings.Cut(times, "+")
	fault.Kind, err = kind, fault.At.UnmarshalText([]byte(at))
	if name, partName, _ := strings.Cut(kind, ":"); name != "" && partName != "" {
		fault.Kind, fault.Part = name, partName
	}
	if hasLength {
		err = errors.Join(err, fault.For.UnmarshalText([]byte(length)))
	}
	return fault, err
}

// Names lists the built-in kinds.
func Names() []string { return append(namesOf(Kinds), Storm) }

func namesOf(kinds []Kind) (names []string) {
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return names
}

// ValidateTimes records in source the faults that would come too late, or last too long.
func ValidateTimes(scenario scenarios.Scenario, source *input.Source) {
	if len(scenario.Faults) > maxFaults {
		source.Problemf("faults", "%d faults are more than the limit of %d", len(scenario.Faults), maxFaults)
		return
	}
	for i, fault := range scenario.Faults {
		switch key, end := input.Item("faults", i), scenario.Length(); {
		case end == 0:
			source.Problemf(key, "this load is a burst, which is over before %s could be injected; "+
				"give the load a rate, as with --qps 2000", fault.Kind)
		case fault.At.Std() >= end:
			source.Problemf(key+".at", "%s at %s comes after the load, which ends at %s; "+
				"inject it earlier, or lengthen the load with --duration", fault.Kind, fault.At, end)
		case fault.At == 0:
			source.Problemf(key+".at", "%s at 0s comes before anyone has won; inject it later, as at 2s", fault.Kind)
		case fault.For.Std() > maxLength || fault.Lag != nil && fault.Lag.Std() > maxLag:
			source.Problemf(key, "a fault lasts at most %s, with a lag of at most %s", maxLength, maxLag)
		}
	}
}

// Validate records in source the faults that the scenario's reference stack cannot have.
func Validate(scenario scenarios.Scenario, source *input.Source) {
	parts, topology := stack.ReferenceParts(scenario.Stack), part.Topology(scenario.Stack.Redis)
	for i, fault := range scenario.Faults {
		kind, _ := findKind(fault.Kind)
		if kind.topologies == nil || slices.Contains(kind.topologies, topology) {
			ValidateOn(parts, scenario, i, source)
			continue
		}
		var flags []string
		for _, needed := range kind.topologies {
			flags = append(flags, "--redis "+string(needed))
		}
		source.Problemf(input.Item("faults", i)+".kind", "%s Redis cannot have %s; use %s, or one of %s",
			topology, fault.Kind, strings.Join(flags, " or "), strings.Join(Choices(parts), ", "))
	}
}

// ValidateOn records in source why one built-in fault of the scenario cannot be injected into these parts.
func ValidateOn(parts []part.Spec, scenario scenarios.Scenario, index int, source *input.Source) {
	key, fault := input.Item("faults", index), scenario.Faults[index]
	kind, known := findKind(fault.Kind)
	_, misfit := kind.partFor(fault, parts)
	switch end := fault.At + withDefaults(fault).For; {
	case !known && fault.Kind != Storm:
		source.Problemf(key+".kind", "%s", input.Unknown("fault", fault.Kind, Names()))
	case misfit != nil && (known || fault.Part != ""):
		source.Problemf(key+".kind", "%v", misfit)
	case fault.Lag != nil && kind.lag == nil:
		source.Problemf(key+".lag", "%s takes no lag; remove it", fault.Kind)
	case known:
	case end.Std() > scenario.Length():
		source.Problemf(key, "the storm lasts until %s, and the load ends at %s; shorten it, as in storm@%s+5s",
			end, scenario.Length(), fault.At)
	case drawStorm(withDefaults(fault), scenario.Seed, Kinds, parts) == nil:
		source.Problemf(key, "no built-in fault works on these parts; give a part a process or a proxy")
	}
}

func withDefaults(fault scenarios.Fault) scenarios.Fault {
	kind, _ := findKind(fault.Kind)
	if fault.Kind == Storm {
		kind.length = stormLength
	}
	fault.For = cmp.Or(fault.For, scenarios.Duration(kind.length))
	fault.Lag = cmp.Or(fault.Lag, (*scenarios.Duration)(kind.lag))
	return fault
}

// Schedule turns a valid scenario's faults on the reference stack into sequences. Sequences may overlap; within one, a
// fault waits until the target is ready after the one before.
func Schedule(scenario scenarios.Scenario) (sequences [][]scenarios.Fault) {
	for _, fault := range scenario.Faults {
		kinds := referenceStorm
		if fault.Part != "" {
			kinds = Kinds
		}
		sequences = append(sequences, sequence(fault, scenario.Seed, kinds, stack.ReferenceParts(scenario.Stack)))
	}
	return sequences
}

// Sequence is Schedule for one built-in fault on a user's parts.
func Sequence(fault scenarios.Fault, seed int64, parts []part.Spec) []scenarios.Fault {
	return sequence(fault, seed, Kinds, parts)
}

func sequence(fault scenarios.Fault, seed int64, stormKinds []Kind, parts []part.Spec) []scenarios.Fault {
	if fault = withDefaults(fault); fault.Kind == Storm {
		return drawStorm(fault, seed, stormKinds, parts)
	}
	return []scenarios.Fault{fault}
}

// ownLength is how long a fault of the user's own lasts, if the scenario does not say.
const ownLength = 2 * time.Second

// ScheduleOwn is Schedule for faults that are the user's commands, whose names mean nothing here.
func ScheduleOwn(scenario scenarios.Scenario) (sequences [][]scenarios.Fault) {
	for _, fault := range scenario.Faults {
		fault.For = cmp.Or(fault.For, scenarios.Duration(ownLength))
		sequences = append(sequences, []scenarios.Fault{fault})
	}
	return sequences
}

// NeedsLinks reports whether any fault of the scenario works through the stack's proxies.
func NeedsLinks(scenario scenarios.Scenario) bool {
	return slices.ContainsFunc(slices.Concat(Schedule(scenario)...), func(fault scenarios.Fault) bool {
		kind, _ := findKind(fault.Kind)
		return kind.needs == aProxy || kind.needs == anyLink
	})
}
