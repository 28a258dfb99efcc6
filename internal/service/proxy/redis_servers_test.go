package proxy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/testenv"
)

// front gives each node that it is asked about a listener.
type front struct {
	t         *testing.T
	mu        sync.Mutex
	listeners map[string]*Listener
}

func (f *front) of(node string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.listeners[node] == nil {
		route := to(node)
		route.Readdress = f.of
		f.listeners[node] = listen(f.t, route)
	}
	return f.listeners[node].Address()
}

func (f *front) client(node, password string, protocol int) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: f.of(node), Password: password, Protocol: protocol})
	f.t.Cleanup(func() { _ = client.Close() })
	return client
}

func portOf(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }

// hides checks that the reply to a command names each node by its listener's port, and not by its own.
func (f *front) hides(client *redis.Client, command string, nodes ...string) {
	f.t.Helper()
	var args []any
	for word := range strings.FieldsSeq(command) {
		args = append(args, word)
	}
	reply, err := client.Do(f.t.Context(), args...).Result()
	// Counters that could equal a port by chance are left out.
	text := regexp.MustCompile(`(offset|time|refresh)[: ]\d+`).ReplaceAllString(fmt.Sprint(reply, err), "")
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" :@[]\n", r) })
	for _, node := range nodes {
		if slices.Contains(words, portOf(node)) || !slices.Contains(words, portOf(f.of(node))) {
			f.t.Errorf("%s in RESP%d does not give %s as %s: %s",
				command, client.Options().Protocol, node, f.of(node), text)
		}
	}
}

func TestARealSentinelNamesOnlyTheProxy(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), &front{t: t, listeners: map[string]*Listener{}}
	_, first := testenv.Redis(t)
	master, password := first.Options().Addr, first.Options().Password
	_, second := testenv.Redis(t, "--replicaof", "127.0.0.1", portOf(master), "--masterauth", password)
	replica := second.Options().Addr
	must(t, second.ConfigSet(ctx, "requirepass", password).Err())
	testenv.Eventually(t, "the replica", func() bool { return strings.Contains(first.Info(ctx).Val(), "state=online") })
	sentinel, other := testenv.Sentinel(t, first, ""), testenv.Sentinel(t, first, "")
	admin := f.client(sentinel, "", 2)
	testenv.Eventually(t, "the sentinel to know the others", func() bool {
		return strings.Contains(admin.Do(ctx, "SENTINEL", "SENTINELS", "shop").String(), "runid") &&
			strings.Contains(admin.Do(ctx, "SENTINEL", "REPLICAS", "shop").String(), "master-link-status ok")
	})
	var subscriptions []*redis.PubSub
	for _, protocol := range []int{2, 3} {
		client := f.client(sentinel, "", protocol)
		for _, command := range []string{"GET-MASTER-ADDR-BY-NAME shop", "MASTER shop", "MASTERS"} {
			f.hides(client, "SENTINEL "+command, master)
		}
		f.hides(client, "SENTINEL REPLICAS shop", master, replica)
		f.hides(client, "SENTINEL SLAVES shop", master, replica)
		f.hides(client, "SENTINEL SENTINELS shop", other)
		f.hides(f.client(master, password, protocol), "ROLE", replica)
		subscriptions = append(subscriptions,
			client.Subscribe(ctx, "+switch-master"), client.PSubscribe(ctx, "+switch-*"))
	}
	for _, subscription := range subscriptions {
		_, err := subscription.Receive(ctx)
		must(t, err)
	}
	must(t, admin.Do(ctx, "SENTINEL", "FAILOVER", "shop").Err())
	want := strings.ReplaceAll("shop "+f.of(master)+" "+f.of(replica), ":", " ")
	for _, subscription := range subscriptions {
		got, err := subscription.ReceiveTimeout(ctx, time.Minute)
		if message, ok := got.(*redis.Message); !ok || message.Payload != want {
			t.Errorf("the message is %v, %v; want %q", got, err, want)
		}
	}
}

func TestARealClusterNamesOnlyTheProxy(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), &front{t: t, listeners: map[string]*Listener{}}
	var nodes [3]*redis.Client // the owner of every slot, an empty master, and a replica
	var addresses, ids []string
	for i := range nodes {
		_, nodes[i] = testenv.Redis(t, "--cluster-enabled", "yes", "--cluster-node-timeout", "2000")
		must(t, nodes[i].ConfigSet(ctx, "requirepass", "").Err())
		addresses, ids = append(addresses, nodes[i].Options().Addr), append(ids, nodes[i].ClusterMyID(ctx).Val())
	}
	must(t, nodes[0].ClusterAddSlotsRange(ctx, 0, 16383).Err())
	bus := nodes[0].ConfigGet(ctx, "cluster-port").Val()["cluster-port"]
	for _, node := range nodes[1:] {
		must(t, node.Do(ctx, "CLUSTER", "MEET", "127.0.0.1", portOf(addresses[0]), bus).Err())
	}
	testenv.Eventually(t, "the replica to know its master", func() bool {
		return nodes[2].ClusterReplicate(ctx, ids[0]).Err() == nil
	})
	testenv.Eventually(t, "the cluster to form", func() bool {
		return !slices.ContainsFunc(nodes[:], func(node *redis.Client) bool {
			return !strings.Contains(node.ClusterInfo(ctx).Val(), "cluster_state:ok") ||
				!strings.Contains(node.ClusterNodes(ctx).Val(), "slave")
		})
	})
	leaving := nodes[0].ClusterKeySlot(ctx, "leaving").Val()
	must(t, nodes[0].Do(ctx, "CLUSTER", "SETSLOT", leaving, "MIGRATING", ids[1]).Err())
	for _, endpoint := range []string{"ip", "unknown-endpoint"} {
		for _, node := range nodes {
			must(t, node.ConfigSet(ctx, "cluster-preferred-endpoint-type", endpoint).Err())
		}
		for _, protocol := range []int{2, 3} {
			owner := f.client(addresses[0], "", protocol)
			f.hides(owner, "CLUSTER SLOTS", addresses[0])
			f.hides(owner, "CLUSTER SHARDS", addresses...)
			f.hides(owner, "CLUSTER NODES", addresses...)
			f.hides(owner, "CLUSTER REPLICAS "+ids[0], addresses[2])
			f.hides(owner, "GET leaving", addresses[1])
			f.hides(f.client(addresses[1], "", protocol), "GET k", addresses[0])

			stored := nodes[0].ClusterNodes(ctx).Val()
			pipe := owner.TxPipeline()
			pipe.Set(ctx, "k", stored, 0)
			slots, loaded := pipe.ClusterSlots(ctx), pipe.Get(ctx, "k")
			_, err := pipe.Exec(ctx)
			must(t, err)
			if slots.Val()[0].Nodes[0].Addr != f.of(addresses[0]) || loaded.Val() != stored {
				t.Errorf("a transaction gave %v and %q", slots.Val(), loaded.Val())
			}
		}
	}
}
