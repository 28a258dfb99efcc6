package stack

import (
	"testing"
)

func TestANodeIsOutOfServiceUntilItsLastFaultEnds(t *testing.T) {
	r, node := standaloneRedis(t)
	ctx := t.Context()
	faults := map[string]func() (Heal, error){
		"kill":  func() (Heal, error) { return node.KillUntilHealed(node.Start) },
		"pause": func() (Heal, error) { return node.PauseUntilHealed(ctx) },
	}
	for first, injectFirst := range faults {
		for second, injectSecond := range faults {
			for endsFirst := range 2 {
				var heals [2]Heal
				var err error
				heals[0], err = injectFirst()
				must(t, err)
				heals[1], err = injectSecond()
				must(t, err)
				must(t, heals[endsFirst](ctx))
				if node.Awake() || r.Client(node).Ping(ctx).Err() == nil {
					t.Errorf("%s, then %s: the end of fault %d ended both", first, second, endsFirst+1)
				}
				must(t, heals[1-endsFirst](ctx))
				if !node.Awake() {
					t.Fatalf("%s, then %s: the node did not return", first, second)
				}
				must(t, Await(ctx, "Redis to answer", node.ping))
			}
		}
	}
}

func TestAFaultOnANodeThatNoFaultStoppedIsNotConfirmed(t *testing.T) {
	_, node := standaloneRedis(t)
	node.Kill()
	_, pauseErr := node.PauseUntilHealed(t.Context())
	if _, killErr := node.KillUntilHealed(node.Start); pauseErr == nil || killErr == nil {
		t.Errorf("the pause gave %v and the kill %v, want two errors", pauseErr, killErr)
	}
}
