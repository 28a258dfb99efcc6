package master

import (
	"context"
	"errors"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/testbed"
)

func TestSentinelShard(t *testing.T) {
	const master = "127.0.0.1:1"
	member := func(port, flags, follows string) map[string]string {
		return map[string]string{"ip": "127.0.0.1", "port": port, "flags": flags, "master-host": follows}
	}
	self, healthy := member("1", "master", ""), member("2", "slave", "127.0.0.1")
	for name, c := range map[string]struct {
		third map[string]string
		want  replicaStatus
	}{
		"healthy":                   {member("3", "slave", "127.0.0.1"), promotable},
		"down":                      {member("3", "s_down,slave", "127.0.0.1"), down},
		"disconnected":              {member("3", "slave,disconnected", "127.0.0.1"), promotable},
		"the master being replaced": {member("3", "master", ""), unproven},
		"not yet demoted":           {member("3", "slave", "?"), unproven},
		"restarted, not yet linked": {map[string]string{
			"ip": "127.0.0.1", "port": "3", "master-host": "127.0.0.1", "master-link-down-time": "-1000",
		}, unproven},
	} {
		got := sentinelShard(master, []map[string]string{self, healthy, c.third})
		if want := (map[string]replicaStatus{
			"127.0.0.1:2": promotable, "127.0.0.1:3": c.want,
		}); !maps.Equal(got.replicas, want) {
			t.Errorf("%s: got %v, want %v", name, got.replicas, want)
		}
	}
}

func TestWhichReplicasMustConfirm(t *testing.T) {
	type acks = map[string]int64
	type step struct {
		a, b  replicaStatus
		age   time.Duration
		acked acks
		want  bool
	}
	const offset, behind = 100, 99
	for name, steps := range map[string][]step{
		"all that could be promoted": {{promotable, promotable, 0, acks{"a": offset, "b": offset}, true}},
		"one is behind":              {{promotable, promotable, 0, acks{"a": offset, "b": behind}, false}},
		"not one that is down":       {{promotable, down, maxViewAge, acks{"a": offset}, true}},
		"at least one":               {{down, down, 0, acks{"a": behind}, false}},
		"all, on an old view":        {{promotable, down, maxViewAge + 1, acks{"a": offset}, false}},
		// Sentinel had promoted a. The old master was confirmed by b, which had just come back, and five wins were
		// lost.
		"a returning replica stands in for no other": {{promotable, down, 0, acks{"b": offset}, false}},
		"a failover makes Sentinel forget, but not the server": {
			{promotable, down, 0, acks{"a": offset}, true}, {unproven, unproven, 0, acks{"b": offset}, false},
		},
		"a replica counts from when the master shows it": {
			{
				promotable, unproven, 0, acks{"a": offset, "b": behind}, true,
			}, {promotable, unproven, 0, acks{"a": offset}, false},
			{promotable, down, 0, acks{"a": offset}, true},
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			var c candidates
			for _, s := range steps {
				v := &view{
					shard: shard{"master", map[string]replicaStatus{"a": s.a, "b": s.b}}, seen: time.Now().Add(-s.age),
				}
				c.update(v.shard)
				testbed.Equal(t, name, c.confirm(v, offset, s.acked), s.want)
			}
		})
	}
}

func TestDiscoveryStaysWithTheNodeThatAnswers(t *testing.T) {
	down, asked := "a", ""
	a := newDiscovery([]string{"a", "b"}, redis.Options{}, func(_ context.Context, node *redis.Client) (shard, error) {
		if asked += node.Options().Addr; node.Options().Addr == down {
			return shard{}, errors.New("down")
		}
		return shard{}, nil
	})
	defer a.close()
	for _, down = range []string{"a", "", "b"} {
		_, err := a.ask(t.Context())
		testbed.Must(t, err)
	}
	testbed.Equal(t, "nodes asked", asked, "ab"+"b"+"ba")
}
