package stack

import (
	"sync"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/part"
)

// A readiness check opens clients as it needs them. Only the race detector can fail this test.
func TestRedisCanBeClosedDuringAReadinessCheck(t *testing.T) {
	r, node := standaloneRedis(t)
	r.close()
	clear(r.clients)

	var running sync.WaitGroup
	running.Go(func() { _ = node.ping(t.Context()) }) // it fails if the close comes first
	running.Go(r.close)
	running.Wait()
}

// Callers use Parts without a lock, while readiness checks go on after each fault.
func TestAReadinessCheckLeavesPartsAlone(t *testing.T) {
	testenv.Program(t, "nginx", "nginx-light")
	s := bareStack(t)
	s.self, s.Servers = testProgram(t), []*Node{{Address: "127.0.0.1:1"}} // no request goes to the instance
	must(t, startPart(t, s, queuePart, part.NATS))
	must(t, startPart(t, s, gatewayPart, part.Nginx))
	if s.Parts["queue"] == "" || s.Parts["gateway"] == "" {
		t.Fatalf("the parts are %v, want the versions of the queue and the gateway", s.Parts)
	}

	var checking sync.WaitGroup
	clear(s.Parts)
	for _, node := range s.Nodes() {
		checking.Go(func() {
			if err := node.ping(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	during := len(s.Parts)
	checking.Wait()
	if during+len(s.Parts) > 0 {
		t.Errorf("the checks wrote %v", s.Parts)
	}
}
