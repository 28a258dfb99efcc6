package redisurl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/testenv"
)

const stockKey = "stock"

// twoMasters is a real Cluster, whose first master starts with every slot.
type twoMasters struct {
	*testing.T
	nodes  [2]*redis.Client
	ids    [2]string
	slot   int64
	client redis.UniversalClient
	loss   atomic.Pointer[error] // what the next decrement that runs gets in place of its reply
}

func startTwoMasters(t *testing.T) *twoMasters {
	c, ctx := &twoMasters{T: t}, t.Context()
	const password = "of-both-nodes"
	for i := range c.nodes {
		_, c.nodes[i] = testenv.Redis(t, "--cluster-enabled", "yes")
		c.must(c.nodes[i].Do(ctx, "ACL", "SETUSER", "default", ">"+password).Err())
		c.ids[i] = c.nodes[i].ClusterMyID(ctx).Val()
	}
	c.must(c.nodes[0].ClusterAddSlotsRange(ctx, 0, 16383).Err())
	host, port, _ := net.SplitHostPort(c.nodes[1].Options().Addr)
	bus := c.nodes[1].ConfigGet(ctx, "cluster-port").Val()["cluster-port"]
	c.must(c.nodes[0].Do(ctx, "CLUSTER", "MEET", host, port, bus).Err())
	for i, node := range c.nodes {
		testenv.Eventually(t, "the cluster to form", func() bool {
			return strings.Contains(node.ClusterInfo(ctx).Val(), "cluster_state:ok") &&
				strings.Contains(node.ClusterNodes(ctx).Val(), c.ids[1-i])
		})
	}
	c.slot = c.nodes[0].ClusterKeySlot(ctx, stockKey).Val()
	address, err := Parse("redis+cluster://:" + password + "@" + c.nodes[0].Options().Addr)
	c.must(err)
	c.client = address.Client(time.Minute, func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return &lossyConn{Conn: conn, loss: &c.loss}, err
	})
	t.Cleanup(func() { _ = c.client.Close() })
	return c
}

func (c *twoMasters) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *twoMasters) setSlot(node int, how string, other int) {
	c.Helper()
	c.must(c.nodes[node].Do(c.Context(), "CLUSTER", "SETSLOT", c.slot, how, c.ids[other]).Err())
}

// lossyConn loses the reply that says a stock of 100 has become 99.
type lossyConn struct {
	net.Conn
	loss *atomic.Pointer[error]
	lost *error
}

func (c *lossyConn) Read(p []byte) (int, error) {
	if c.lost != nil {
		return 0, *c.lost
	}
	n, err := c.Conn.Read(p)
	if bytes.Contains(p[:n], []byte(":99\r\n")) {
		if c.lost = c.loss.Swap(nil); c.lost != nil {
			return 0, *c.lost
		}
	}
	return n, err
}

func (c *twoMasters) wantEachDecrementOnce(when string) {
	ctx := c.Context()
	queue := func(pipe redis.Pipeliner) error { return pipe.Decr(ctx, stockKey).Err() }
	for way, decrement := range map[string]func() error{
		"command": func() error { return c.client.Decr(ctx, stockKey).Err() },
		"script": func() error {
			return c.client.Eval(ctx, "return redis.call('DECR', KEYS[1])", []string{stockKey}).Err()
		},
		"pipeline":    func() error { _, err := c.client.Pipelined(ctx, queue); return err },
		"transaction": func() error { _, err := c.client.TxPipelined(ctx, queue); return err },
	} {
		for _, loss := range []error{nil, io.EOF, os.ErrDeadlineExceeded} {
			c.must(c.client.Set(ctx, stockKey, 100, 0).Err())
			if loss != nil {
				c.loss.Store(&loss)
			}
			err := decrement()
			if left := c.client.Get(ctx, stockKey).Val(); left != "99" || !errors.Is(err, loss) {
				c.Errorf("%s, a %s with the loss %v gave the error %v and left %s", when, way, loss, err, left)
			}
		}
	}
}

func TestTheClusterClientFollowsRedirectsAndNeverResends(t *testing.T) {
	c, ctx := startTwoMasters(t), t.Context()
	c.wantEachDecrementOnce("at rest")

	c.must(c.client.Del(ctx, stockKey).Err())
	c.setSlot(1, "IMPORTING", 0)
	c.setSlot(0, "MIGRATING", 1)
	c.wantEachDecrementOnce("after ASK")

	c.setSlot(1, "NODE", 1)
	c.setSlot(0, "NODE", 1)
	c.wantEachDecrementOnce("after MOVED")
	if left := c.nodes[1].Get(ctx, stockKey).Val(); left != "99" {
		t.Errorf("the slot's new master holds %q", left)
	}

	script := redis.NewScript("return 1")
	if sum, err := script.Load(ctx, c.client).Result(); err != nil || sum != script.Hash() {
		t.Errorf("a command for every master gave %q, %v", sum, err)
	}
}
