package master

import (
	"context"
	"errors"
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
		members              []map[string]string
		replicas, promotable int
	}{
		"alone":                     {[]map[string]string{self}, 0, 0},
		"healthy":                   {[]map[string]string{self, healthy, member("3", "slave", "127.0.0.1")}, 2, 2},
		"replica down":              {[]map[string]string{self, healthy, member("3", "s_down,slave", "127.0.0.1")}, 2, 1},
		"replica disconnected":      {[]map[string]string{self, healthy, member("3", "slave,disconnected", "127.0.0.1")}, 2, 2},
		"during a failover":         {[]map[string]string{member("1", "slave,promoted", "127.0.0.1"), healthy, member("3", "master", "")}, 2, 1},
		"restarted, not yet linked": {[]map[string]string{self, healthy, {"port": "3", "master-host": "127.0.0.1", "master-link-down-time": "-1000"}}, 2, 1},
		"not yet demoted":           {[]map[string]string{self, healthy, member("3", "slave", "?")}, 2, 1},
	} {
		testbed.Equal(t, name, sentinelShard(master, c.members), shard{master, c.replicas, c.promotable})
	}
}

func TestNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			replicas, promotable int
			age                  time.Duration
			want                 int64
		}{
			"all that could be promoted": {2, 2, 0, 2},
			"not one that is down":       {2, 1, trustFor, 1},
			"at least one":               {2, 0, 0, 1},
			"all, on an old view":        {2, 1, trustFor + 1, 2},
			"one, on an old empty view":  {0, 0, trustFor + 1, 1},
		} {
			v := view{shard: shard{replicas: c.replicas, promotable: c.promotable}, seen: time.Now().Add(-c.age)}
			testbed.Equal(t, name, v.needs(), c.want)
		}
	})
}

func TestTheAuthorityStaysWithTheNodeThatAnswers(t *testing.T) {
	down, asked := "a", ""
	a := newAuthority([]string{"a", "b"}, redis.Options{}, func(_ context.Context, node *redis.Client) (shard, error) {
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
