package chaos

import (
	"fmt"
	"maps"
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
		"queue-kill": "KIND[:PART]@AT", "@3s": "KIND[:PART]@AT", "queue-kill@3": "not a time", "queue-kill@3s+": "not a time", "queue-kill@-1s": "negative",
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

// These faults are what release 1 drew.
func TestASeedKeepsItsStormOnTheReferenceStack(t *testing.T) {
	scenario, _, _ := scenarios.Load("storm")
	scenario.Seed, scenario.Stack.Servers, scenario.Stack.DB = 7, 2, "mysql"
	var got string
	for _, fault := range Schedule(scenario)[0] {
		got += fmt.Sprintf("%s@%s+%s ", fault.Kind, fault.At, fault.For)
	}
	if got != "server-kill@1s+1.1s queue-kill@3.5s+2s server-kill@6.6s+500ms server-pause@8.6s+1s "+
		"db-kill@10.7s+700ms redis-master-pause@12.9s+1.8s " {
		t.Errorf("seed 7 now gives %s", got)
	}
}

func TestAStormDrawsWhatTheUsersPartsAllow(t *testing.T) {
	parts := []part.Spec{
		{Name: "api", Is: part.Server, Run: "./api"},
		{Name: "db", Is: part.MySQL, Addresses: []string{"127.0.0.1:3306"}, Called: true},
		{Name: "mq", Is: part.Other, Container: "rocketmq"},
	}
	for only, want := range map[string]string{
		"": "db-latency:db db-reply-drop:db kill:api kill:mq latency:db partition:db pause:api pause:mq " +
			"reply-drop:db server-kill:api server-pause:api",
		"mq": "kill:mq pause:mq",
	} {
		drawn := map[string]bool{}
		for seed := range int64(50) {
			for _, fault := range Sequence(scenarios.Fault{Kind: Storm, Part: only, At: seconds(1)}, seed, parts) {
				drawn[fault.Kind+":"+fault.Part] = true
			}
		}
		if got := strings.Join(slices.Sorted(maps.Keys(drawn)), " "); got != want {
			t.Errorf("a storm on %q drew %s", only, got)
		}
	}
}
