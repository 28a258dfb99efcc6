package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seckillctl/internal/platform/wait"
)

// checkSlots uses the lowest count of any master, since each master refuses commands by its own count.
func checkSlots(ctx context.Context, masters []master) Finding {
	const slots = 16384
	var failures []error
	covered := int64(0)
	if len(masters) > 0 {
		covered = slots
	}
	for _, m := range masters {
		if view, err := readInfo(m.client.ClusterInfo(ctx)); err != nil {
			failures = append(failures, err)
		} else {
			covered = min(covered, view.number("cluster_slots_ok"))
		}
	}
	switch {
	case covered < slots:
		return fail(fmt.Sprintf("only %d of %d have a working master", covered, slots),
			"start the missing masters, or assign their slots with `redis-cli --cluster fix`")
	case failures != nil:
		return notReadable(errors.Join(failures...).Error(), "run `redis-cli --cluster check`")
	}
	return ok("all %d are covered", slots)
}

func checkReplicas(ctx context.Context, m master) Finding {
	switch role := m.info["role"]; {
	case role == "":
		return unreported("role")
	case role != "master":
		return warn("this node is itself a replica, so the audit may read old numbers", "point the probe at the master")
	case m.info.number("connected_slaves") == 0 && m.failsOver:
		return fail("no replica is connected, so nothing can take over", "start a replica for this master")
	case m.info.number("connected_slaves") == 0:
		return warn("there is no replica, so the sale stops if this node fails",
			"add a replica, under Sentinel or in a Cluster")
	}
	// Replicas acknowledge once a second, so a healthy one is behind for up to that long.
	const timeout, every = 3 * time.Second, 100 * time.Millisecond
	written, now := m.info.number("master_repl_offset"), m.info
	for deadline := time.Now().Add(timeout); inSync(now, written) == 0; {
		if time.Now().After(deadline) {
			return fail("no replica is in sync, so a failover would lose sales",
				"wait for the sync to end, or look at the replica's log and link")
		}
		wait.Sleep(ctx, every) // if ctx has ended, the next read fails
		var err error
		if now, err = readInfo(m.client.Info(ctx, "replication")); err != nil {
			return unanswered(err)
		}
	}
	return ok("a replica is in sync")
}

// inSync counts the replicas that are alive and have acknowledged the stream up to an offset.
func inSync(master info, offset int64) (count int) {
	const longestSilence = 2 // seconds
	for i := range master.number("connected_slaves") {
		replica := parseInfo(master[fmt.Sprint("slave", i)], ",", "=")
		if replica["state"] == "online" && replica.number("offset") >= offset &&
			replica.number("lag") <= longestSilence {
			count++
		}
	}
	return count
}
