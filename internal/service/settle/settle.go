// Package settle audits a target until its stores have stopped moving.
package settle

import (
	"context"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/target"
	"seckillctl/scenarios"
)

const (
	auditEvery   = 250 * time.Millisecond
	auditTimeout = 5 * time.Minute
	lastLook     = 2 * time.Second // for an interrupted run
)

// Audit reads the stores once, and asks whether the target is alive.
func Audit(ctx context.Context, t *target.Target) history.Audit {
	ctx, cancel := context.WithTimeout(ctx, auditTimeout)
	defer cancel()
	down := t.Ready(ctx)
	audit := t.Probes.Audit(ctx)
	if down != nil {
		audit.Down = down.Error()
	}
	return audit
}

// Owed is what the stores should show in the end.
type Owed struct {
	Sale   history.Sale
	Orders int64
}

// metBy keeps a backlog of zero from being believed while orders are missing. Many read zero during a write.
func (o Owed) metBy(audit history.Audit) bool {
	if audit.Orders == nil {
		return false
	}
	addsUp := o.Sale.AddsUp(audit.Orders)
	return int64(len(audit.Orders.Rows)) >= o.Orders &&
		!slices.ContainsFunc(audit.Stock, func(left history.Reading) bool { return !addsUp(left) })
}

// Wait returns the last audit, which is Settled unless the stores still moved at the timeout or ctx ended.
func Wait(ctx context.Context, t *target.Target, limits scenarios.Settle, owed Owed) history.Audit {
	audit := until(ctx, limits, owed.metBy, func() history.Audit { return Audit(ctx, t) })
	if ctx.Err() != nil && !audit.Settled {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
		defer cancel()
		return Audit(ctx, t)
	}
	return audit
}

// until stops when nothing has moved for the quiet time. Unless the user chose that time, it stops sooner when the
// backlog reads zero and two audits agree on all that is owed.
// A target that is down, or has a backlog, gets the whole timeout, as it may yet store what it owes.
func until(
	ctx context.Context, limits scenarios.Settle, complete func(history.Audit) bool, look func() history.Audit,
) history.Audit {
	last := look()
	if last.Orders == nil && last.Stock == nil && last.Backlog == nil {
		last.Settled = ctx.Err() == nil
		return last
	}
	moved := time.Now()
	deadline := moved.Add(limits.Timeout.Std())
	for {
		if !wait.Sleep(ctx, auditEvery) {
			return last
		}
		began := time.Now()
		audit := look()
		agrees := audit.Agrees(last) && (audit.Down == "") == (last.Down == "")
		if !agrees {
			moved = time.Now()
		}
		drained := audit.Backlog != nil && audit.Backlog.Value == 0 && audit.Errors() == nil && complete(audit)
		quiet, timedOut := began.Sub(moved) >= limits.Quiet.Std(), began.After(deadline)
		idle := audit.Down == "" && (audit.Backlog == nil || audit.Backlog.Value == 0 && audit.Backlog.Error == "")
		audit.Settled = ctx.Err() == nil && agrees &&
			(idle && drained && !limits.AlwaysQuiet || quiet && (idle || timedOut))
		// Stores that had drained in time are watched for the rest of the user's quiet time.
		drainedInTime := idle && drained && moved.Before(deadline)
		if audit.Settled || timedOut && !drainedInTime {
			return audit
		}
		last = audit
	}
}
