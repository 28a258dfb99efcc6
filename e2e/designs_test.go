package e2e

import "testing"

// wantOnlyTooSlow expects a missed threshold, and no violated invariant.
func (r *runReport) wantOnlyTooSlow(threshold string) {
	r.t.Helper()
	r.wantThreshold(threshold, "missed")
	for _, invariant := range r.Invariants {
		r.want(invariant.Status != "violated", "no violation", invariant)
	}
}

func TestVisitsDelayOrdersOnlyOnASharedQueue(t *testing.T) {
	t.Parallel()
	t.Run("separate", func(t *testing.T) {
		t.Parallel()
		userWithRedis(t).run(exitPass, "run", "visit-flood").result().
			wantOrders(20, 20, 0).wantMetric("seckill_rows_stored_total", "lane=visits").
			wantThreshold("order_lag", "met")
	})
	t.Run("shared", func(t *testing.T) {
		t.Parallel()
		userWithRedis(t).run(exitFail, "run", "visit-flood", "--set", "overload.shared_queue=true").result().
			wantOrders(20, 20, 0).wantOnlyTooSlow("order_lag")
	})
}

func TestASharedQueueNeedsVisits(t *testing.T) {
	newUser(t).wantRefused("run", refusals{
		"--set overload.shared_queue=true": {"overload.shared_queue", "items.record_visits"},
	})
}
