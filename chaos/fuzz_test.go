package chaos

import (
	"fmt"
	"testing"

	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

// A fault that is taken reads back the same, and its schedule lies within the load.
func FuzzFault(f *testing.F) {
	for _, spec := range []string{"queue-kill@3s+2s", "storm@1s+8s", "redis-wipe@0s", "storm@1s+2562047h", "@",
		"a@1s+", "db-kill@-1s+1.5m"} {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		fault, err := ParseFault(spec)
		if err != nil {
			return
		}
		if again, err := ParseFault(fmt.Sprintf("%s@%s+%s", fault.Kind, fault.At, fault.For)); err != nil ||
			again != fault {
			t.Fatalf("%+v reads back as %+v, %v", fault, again, err)
		}
		scenario, source := scenarios.Default(), input.NewSource("fuzz")
		scenario.Faults, scenario.Stack.Redis = []scenarios.Fault{fault}, "sentinel"
		ValidateTimes(scenario, source)
		if Validate(scenario, source); source.Err() != nil {
			return
		}
		for _, sequence := range Schedule(scenario) {
			for _, planned := range sequence {
				if planned.At < 0 || planned.At.Std() >= scenario.Length() || planned.For < 0 ||
					planned.For.Std() > maxLength {
					t.Fatalf("%q schedules %+v", spec, planned)
				}
			}
		}
	})
}
