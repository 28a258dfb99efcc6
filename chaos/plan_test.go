package chaos

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

func TestParseFault(t *testing.T) {
	got, err := ParseFault("queue-kill@3s+1m30s")
	if want := (scenarios.Fault{Kind: "queue-kill", At: seconds(3), For: seconds(90)}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	for spec, want := range map[string]string{
		"queue-kill": "KIND@AT", "@3s": "KIND@AT", "queue-kill@3": "not a time", "queue-kill@3s+": "not a time", "queue-kill@-1s": "negative",
	} {
		if _, err := ParseFault(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

func TestEveryBuiltInScenarioIsValid(t *testing.T) {
	for _, name := range scenarios.Names() {
		scenario, _, err := scenarios.Load(name)
		source := input.NewSource(name)
		ValidateTimes(scenario, source)
		if Validate(scenario, source); err != nil || source.Err() != nil {
			t.Error(err, source.Err())
		}
	}
}

func TestAStormFollowsItsSeed(t *testing.T) {
	scenario, _, err := scenarios.Load("storm")
	if err != nil {
		t.Fatal(err)
	}
	for topology, db := range map[string]string{"standalone": "sqlite", "sentinel": "sqlite", "cluster": "postgres"} {
		scenario.Stack.Redis, scenario.Stack.DB = topology, db
		drawn := map[string]bool{}
		var last []scenarios.Fault
		for scenario.Seed = range int64(100) {
			faults := Schedule(scenario)[0]
			if !reflect.DeepEqual(faults, Schedule(scenario)[0]) || reflect.DeepEqual(faults, last) {
				t.Fatalf("seed %d does not decide the storm %+v", scenario.Seed, faults)
			}
			var free scenarios.Duration
			for _, fault := range faults {
				if fault.At <= free || fault.At >= scenario.Faults[0].At+scenario.Faults[0].For {
					t.Fatalf("seed %d: the faults overlap or leave the storm: %+v", scenario.Seed, faults)
				}
				free, drawn[fault.Kind], last = fault.At+fault.For, true, faults
			}
		}
		for _, kind := range Names() {
			found, known := findKind(kind)
			if want := known && slices.Contains(namesOf(referenceStorm), kind) && kind != "redis-wipe" &&
				(found.topologies == nil || slices.Contains(found.topologies, part.Topology(topology))) &&
				(kind != "db-latency" || db != "sqlite"); drawn[kind] != want {
				t.Errorf("%s on %s: drawn %v, want %v", kind, topology, drawn[kind], want)
			}
		}
	}
}

func seconds(n int) scenarios.Duration { return scenarios.Duration(time.Duration(n) * time.Second) }
