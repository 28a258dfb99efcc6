package rehearsal

import (
	"context"
	"fmt"
	"time"

	"seckillctl/scenarios"
)

// windowLead is the time that setup and login get, when the target must be told its opening in advance.
const windowLead = 2 * time.Second

// CommandEnv is what the target's commands are told of a run. loadStart is zero unless the sale has a window.
func CommandEnv(scenario scenarios.Scenario, runID string, loadStart time.Time) []string {
	env := []string{fmt.Sprint("SECKILL_STOCK=", scenario.Sale.Stock), fmt.Sprint("SECKILL_USERS=", scenario.Crowd.Users), "SECKILL_RUN_ID=" + runID}
	for name, offset := range map[string]scenarios.Duration{"SECKILL_OPENS_MS": scenario.Sale.Opens, "SECKILL_CLOSES_MS": scenario.Sale.Closes} {
		if offset > 0 && !loadStart.IsZero() {
			env = append(env, fmt.Sprint(name, "=", loadStart.Add(offset.Std()).UnixMilli()))
		}
	}
	return env
}

func (r *rehearsal) setUpOwnTarget(ctx context.Context) error {
	r.Display.Phase("start", 0, func() string { return r.Target.Path })
	r.loadStart = r.StartAt
	if sale := r.Scenario.Sale; r.StartAt.IsZero() && r.Target.HasSetup() && sale.Opens+sale.Closes > 0 {
		r.loadStart = time.Now().Add(windowLead)
	}
	r.Target.CommandEnv = CommandEnv(r.Scenario, r.id, r.loadStart)
	r.victim = newOwnFaults(r.Target)
	if r.Shard != nil {
		return r.setUpShard(ctx)
	}
	return r.Target.SetUp(ctx)
}

// tearDownOwnTarget runs after the audit, so a failure is told but cannot touch the verdict.
func (r *rehearsal) tearDownOwnTarget(ctx context.Context) error {
	if !r.keepSale {
		if err := r.Target.Teardown.Run(context.WithoutCancel(ctx)); err != nil {
			r.Display.Say("%v", err)
		}
	}
	return r.Target.WriteLogs(r.Folder.Logs())
}
