package master

import (
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// maxViewAge must be shorter than the quickest failover, so that no replica returns and is promoted unseen.
const maxViewAge = 450 * time.Millisecond

// replicaStatus is what Sentinel or the cluster says about a replica.
type replicaStatus string

const (
	promotable replicaStatus = "promotable"
	unproven   replicaStatus = "unproven" // not down, but not yet seen to follow a master
	down       replicaStatus = "down"
)

// shard is the master of a key, and its replicas by address.
type shard struct {
	master   string
	replicas map[string]replicaStatus
}

// view is a shard as seen at one time, with a client for its master.
type view struct {
	shard
	seen   time.Time
	client *redis.Client
}

// candidates remembers the replicas that could be promoted. Sentinel and Cluster forget them at each failover, and
// learn of a returning replica later than the master does.
type candidates struct{ known sync.Map }

func (c *candidates) update(s shard) {
	c.known.Delete(s.master)
	for address, status := range s.replicas {
		switch status {
		case promotable:
			c.known.Store(address, true)
		case down:
			c.known.Delete(address)
		}
	}
}

// required lists the replicas that must hold a write: all that could be promoted. It takes their names, and not their
// number, because a master that has been replaced can be confirmed by a replica that lost the election, or that has
// only just come back.
func (c *candidates) required(v *view) (addresses []string) {
	stale := time.Since(v.seen) > maxViewAge
	for address := range v.replicas {
		if _, known := c.known.Load(address); known || stale {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// confirm reports whether every required replica, and at least one, has acknowledged the offset.
func (c *candidates) confirm(v *view, offset int64, acknowledged map[string]int64) bool {
	required, some := c.required(v), false
	for address, reached := range acknowledged {
		some = some || reached >= offset
		if v.replicas[address] == unproven {
			c.known.Store(address, true)
		}
	}
	return some && !slices.ContainsFunc(required, func(address string) bool {
		return acknowledged[address] < max(offset, 1)
	})
}

// parseRole reads a master's reply to ROLE: its own offset, and the offset that each replica has acknowledged. For a
// node that is not a master, it returns no replicas.
func parseRole(role *redis.Cmd) (offset int64, acknowledged map[string]int64) {
	reply, _ := role.Slice()
	if len(reply) != 3 || reply[0] != "master" {
		return 0, nil
	}
	offset, _ = reply[1].(int64)
	replicas, _ := reply[2].([]any)
	acknowledged = make(map[string]int64, len(replicas))
	for _, replica := range replicas {
		if fields, _ := replica.([]any); len(fields) == 3 {
			host, _ := fields[0].(string)
			port, _ := fields[1].(string)
			reached, _ := fields[2].(string)
			acknowledged[net.JoinHostPort(host, port)], _ = strconv.ParseInt(reached, 10, 64)
		}
	}
	return offset, acknowledged
}
