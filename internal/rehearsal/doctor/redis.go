package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/service/probe"
)

// master is a Redis node that takes a probe's commands, and what it said of itself.
type master struct {
	address   string
	client    redis.Cmdable
	info      info
	failsOver bool // it is under Sentinel or in a Cluster
}

var masterChecks = []struct {
	subject string
	check   func(context.Context, master) Finding
}{
	{"replicas", checkReplicas},
	{"memory", checkMemory},
	{"eviction", checkEviction},
	{"persistence", checkPersistence},
}

func (e *exam) checkRedis(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var seen []string
	for _, source := range probe.RedisOf(e.target.Probes) {
		store, isStock := strings.CutPrefix(source.Key, "audit.stock.")
		if store = strings.TrimPrefix(store, "audit."); isStock {
			e.checkExpiry(ctx, store, source)
		}
		if place := placeOf(source); !slices.Contains(seen, place) && !e.isStarted(place) {
			seen = append(seen, place)
			e.checkMasters(ctx, store, source)
		}
	}
}

// placeOf is the same for probes that read the same Redis.
func placeOf(source probe.Redis) string {
	switch address := source.Address; {
	case address.Sentinel != nil:
		return fmt.Sprint(address.Sentinel.MasterName, address.Sentinel.SentinelAddrs)
	case address.Cluster != nil:
		return fmt.Sprint(address.Cluster.Addrs)
	default:
		return address.Standalone.Addr
	}
}

func (e *exam) checkExpiry(ctx context.Context, store string, source probe.Redis) {
	const (
		imminent, soon = 5 * time.Minute, time.Hour
		advice         = "run PERSIST on the key, or let it expire well after the sale and its payments"
	)
	subject := "expiry in " + store
	if source.Reads == nil {
		e.add(subject, notReadable("a script reads the stock, so its key is not known", "check the key's TTL by hand"))
		return
	}
	key, left, err := firstToExpire(ctx, source)
	found := fmt.Sprintf("%s expires in %s", key, left.Round(time.Second))
	switch sale := e.File.Sale; {
	case err != nil:
		e.add(subject, notReadable(err.Error(), "check the key's TTL by hand"))
	case left == noKey: // the stock check has said so
	case left == noExpiry && len(source.Reads) > 1:
		e.add(subject, ok("none of its %d keys expires", len(source.Reads)))
	case left == noExpiry:
		e.add(subject, ok("%s never expires", key))
	case left < imminent:
		e.failUnlessSetupPending(subject, found, advice)
	case left < max(soon, sale.Closes.Std()+sale.PayWithin.Std()):
		e.add(subject, warn(found, advice))
	default:
		e.add(subject, ok("%s", found))
	}
}

// What PTTL gives in place of a time.
const noExpiry, noKey = -1, -2

// firstToExpire stops at a key that is missing.
func firstToExpire(ctx context.Context, source probe.Redis) (first string, least time.Duration, err error) {
	first, least = source.Reads[0], noExpiry
	for _, key := range source.Reads {
		left, err := source.Client.PTTL(ctx, key).Result()
		if err != nil || left == noKey {
			return key, left, err
		}
		if left != noExpiry && (least == noExpiry || left < least) {
			first, least = key, left
		}
	}
	return first, least, nil
}

func (e *exam) checkMasters(ctx context.Context, store string, source probe.Redis) {
	found, err := mastersOf(ctx, source)
	if err != nil {
		e.add("Redis of "+store, unanswered(err))
		return
	}
	var masters []master
	for _, m := range found {
		if m.info, err = readInfo(m.client.Info(ctx)); errors.Is(err, io.EOF) && m.client.Ping(ctx).Err() == nil {
			e.add("Redis of "+store, notReadable("it closes the connection on INFO, as twemproxy does",
				"check replicas, memory, eviction and persistence on the servers behind it"))
		} else if err != nil {
			e.add("Redis of "+store, m.named(unanswered(err)))
		} else {
			masters = append(masters, m)
		}
	}
	if source.Address.Cluster != nil {
		e.add("slots of "+store, checkSlots(ctx, found))
	} else if len(masters) == 1 && masters[0].info["cluster_enabled"] == "1" {
		e.add("slots of "+store, warn("this node is part of a cluster, and the probe sees no other node",
			"write its address as redis+cluster://"))
	}
	for _, c := range masterChecks {
		findings := make([]Finding, len(masters))
		for i, m := range masters {
			findings[i] = c.check(ctx, m)
		}
		if len(found) > 1 && len(masters) == len(found) && len(slices.Compact(slices.Clone(findings))) == 1 {
			findings[0].Found = fmt.Sprintf("all %d masters: %s", len(masters), findings[0].Found)
			e.add(c.subject+" of "+store, findings[0])
			continue
		}
		for i, m := range masters {
			e.add(c.subject+" of "+store, m.named(findings[i]))
		}
	}
}

// named says which master of a cluster a finding is about.
func (m master) named(finding Finding) Finding {
	if m.address != "" {
		finding.Found = m.address + ": " + finding.Found
	}
	return finding
}

// unanswered tells a server that refuses a command from one that is down.
func unanswered(err error) Finding {
	if _, refused := errors.AsType[redis.Error](err); refused {
		return notReadable(err.Error(),
			"let the probe's user run INFO, or check replicas, memory, eviction and persistence by hand")
	}
	return fail(err.Error(), "start it, or make its address reachable from this machine")
}

func mastersOf(ctx context.Context, source probe.Redis) ([]master, error) {
	cluster, isCluster := source.Client.(*redis.ClusterClient)
	if !isCluster {
		return []master{{client: source.Client, failsOver: source.Address.Sentinel != nil}}, nil
	}
	var mu sync.Mutex
	var masters []master
	err := cluster.ForEachMaster(ctx, func(_ context.Context, client *redis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		masters = append(masters, master{address: client.Options().Addr, client: client, failsOver: true})
		return nil
	})
	slices.SortFunc(masters, func(a, b master) int { return strings.Compare(a.address, b.address) })
	return masters, err
}

// info is the fields of INFO or CLUSTER INFO.
type info map[string]string

func readInfo(command *redis.StringCmd) (info, error) {
	return parseInfo(command.Val(), "\n", ":"), command.Err()
}

func parseInfo(text, separator, equals string) info {
	fields := info{}
	for field := range strings.SplitSeq(text, separator) {
		name, value, _ := strings.Cut(strings.TrimSpace(field), equals)
		fields[name] = value
	}
	return fields
}

// number is 0 for a field that is absent.
func (i info) number(name string) int64 {
	number, _ := strconv.ParseInt(i[name], 10, 64)
	return number
}

// unreported is for the proxies and hosted services that leave fields out.
func unreported(field string) Finding {
	return notReadable("INFO does not report "+field, "look it up where this Redis is managed")
}
