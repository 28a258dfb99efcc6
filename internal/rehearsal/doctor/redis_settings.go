package doctor

import (
	"context"
	"fmt"
	"strings"
)

func checkMemory(_ context.Context, m master) Finding {
	const ceiling = 85 // percent
	used, limit, of := m.info.number("used_memory"), m.info.number("maxmemory"), "maxmemory"
	if limit == 0 {
		limit, of = m.info.number("total_system_memory"), "its machine's memory (no maxmemory is set)"
	}
	if used == 0 || limit == 0 {
		return unreported("used_memory and its limit")
	}
	percent := 100 * used / limit
	found := fmt.Sprintf("%d%% of %s is in use", percent, of)
	if percent >= ceiling {
		return fail(found, fmt.Sprintf("free memory or raise the limit, until less than %d%% is in use", ceiling))
	}
	if m.info.number("maxmemory") == 0 { // Redis reports the machine's memory, whatever its cgroup allows
		found += "; Redis cannot see a container's memory limit, so in a container set maxmemory below that limit"
	}
	return ok("%s", found)
}

func checkEviction(_ context.Context, m master) Finding {
	const advice = "set maxmemory-policy to noeviction, and keep caches in another Redis"
	switch policy := m.info["maxmemory_policy"]; {
	case policy == "":
		return unreported("maxmemory_policy")
	case policy == "noeviction":
		return ok("noeviction")
	case m.info["maxmemory"] == "0":
		return ok("%s, which evicts nothing while no maxmemory is set", policy)
	case strings.HasPrefix(policy, "volatile"):
		return warn(policy+" may drop any key that has an expiry, such as a lock or the record that a buyer has bought",
			advice)
	default:
		return fail(policy+" may drop the stock, or the record of who has bought", advice)
	}
}

func checkPersistence(ctx context.Context, m master) Finding {
	const advice = "set appendonly to yes and appendfsync to always (everysec with a replica), " +
		"or make the service rebuild the stock from its ledger"
	if m.info["aof_last_write_status"] == "err" || m.info["rdb_last_bgsave_status"] == "err" {
		return fail("the last write to disk failed, after which Redis refuses writes by default",
			"free its disk, and read its log")
	}
	switch m.info["aof_enabled"] {
	case "":
		return unreported("aof_enabled")
	case "0":
		return warn("appendonly is off, so a restart loses every sale since the last snapshot, if there is one", advice)
	}
	settings, err := m.client.ConfigGet(ctx, "*appendfsync*").Result()
	alone := m.info["role"] == "master" && m.info.number("connected_slaves") == 0
	switch fsync := settings["appendfsync"]; {
	case err != nil || fsync == "":
		return notReadable("appendonly is on, but CONFIG GET does not give appendfsync",
			"check by hand that appendfsync is always, or everysec with a replica")
	case fsync == "no":
		return warn("appendfsync is no, so a power cut can lose half a minute of sales", advice)
	case fsync == "everysec" && alone:
		return warn("appendfsync is everysec and there is no replica, "+
			"so a crash can lose the last second or two of wins",
			"set appendfsync to always, or add a replica and WAIT for it before telling a buyer of a win")
	case settings["no-appendfsync-on-rewrite"] == "yes" && alone:
		return warn("no-appendfsync-on-rewrite is yes and there is no replica, "+
			"so nothing is synced during a rewrite or a snapshot",
			"set no-appendfsync-on-rewrite to no")
	default:
		return ok("appendonly, with appendfsync %s", fsync)
	}
}
