package master

import (
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/redis/go-redis/v9"
)

func sentinels(o *redis.FailoverOptions) (*discovery, redis.Options) {
	read := func(ctx context.Context, sentinel *redis.Client) (shard, error) {
		// During a failover only this command names the new master; the others still list it as a replica.
		address := redis.NewStringSliceCmd(ctx, "SENTINEL", "get-master-addr-by-name", o.MasterName)
		old := redis.NewMapStringStringCmd(ctx, "SENTINEL", "master", o.MasterName)
		replicas := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", "replicas", o.MasterName)
		pipe := sentinel.Pipeline()
		_ = pipe.BatchProcess(ctx, address, old, replicas) // only queues them
		if _, err := pipe.Exec(ctx); err != nil {
			return shard{}, err
		}
		if len(address.Val()) != 2 {
			return shard{}, fmt.Errorf("sentinel does not know %s", o.MasterName)
		}
		return sentinelShard(net.JoinHostPort(address.Val()[0], address.Val()[1]),
			append(replicas.Val(), old.Val())), nil
	}
	login := redis.Options{Username: o.SentinelUsername, Password: o.SentinelPassword, TLSConfig: o.TLSConfig}
	return newDiscovery(o.SentinelAddrs, login, read),
		redis.Options{Username: o.Username, Password: o.Password, DB: o.DB, TLSConfig: o.TLSConfig}
}

func sentinelShard(master string, members []map[string]string) shard {
	found := shard{master, map[string]replicaStatus{}}
	for _, member := range members {
		// Sentinel promotes only a node that it has seen act as a replica, which a former master has not done yet. A
		// replica that has had no link since it started holds less data than any other, so it loses every election
		// among replicas of the same replica-priority.
		seenAsReplica := member["master-host"] != "" && member["master-host"] != "?"
		neverLinked := strings.HasPrefix(member["master-link-down-time"], "-")
		switch address := net.JoinHostPort(member["ip"], member["port"]); {
		case address == master:
		case strings.Contains(member["flags"], "s_down"): // not "disconnected": a promotion itself drops the links
			found.replicas[address] = down
		case seenAsReplica && !neverLinked:
			found.replicas[address] = promotable
		default:
			found.replicas[address] = unproven
		}
	}
	return found
}
