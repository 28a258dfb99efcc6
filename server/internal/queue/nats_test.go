package queue

import (
	"net/netip"
	"slices"
	"testing"

	nats "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"seckillctl/internal/platform/testenv"
	"seckillctl/server/internal/testbed"
)

// startNATSPair runs a cluster of two brokers, and returns the URL of one.
func startNATSPair(t *testing.T) (url string) {
	reserved := testenv.NewDaemon(t)
	routes := []string{"127.0.0.1:" + reserved.Port(), "127.0.0.1:" + reserved.Port()}
	var brokers []*nats.Server
	for i, route := range routes {
		options := &nats.Options{
			ServerName: []string{"a", "b"}[i], Host: "127.0.0.1", Port: nats.RANDOM_PORT,
			JetStream: true, StoreDir: t.TempDir(), NoLog: true, NoSigs: true,
			Cluster: nats.ClusterOpts{
				Name: "shop", Host: "127.0.0.1", Port: int(netip.MustParseAddrPort(route).Port()),
			},
			Routes: nats.RoutesFromStr("nats://" + routes[1-i]),
		}
		broker := testbed.Got(nats.NewServer(options))(t)
		broker.Start()
		t.Cleanup(func() {
			broker.Shutdown()
			broker.WaitForShutdown()
		})
		brokers = append(brokers, broker)
	}
	testbed.Await(t, "the brokers to elect a leader", func() bool {
		return slices.ContainsFunc(brokers, (*nats.Server).JetStreamIsLeader)
	})
	return brokers[0].ClientURL()
}

func TestDeclaringKeepsTheReplicasOfANATSStream(t *testing.T) {
	const replicas = 2
	q := testbed.Got(Open(startNATSPair(t), Orders))(t).(*natsQueue)
	defer q.Close()
	testbed.Await(t, "a replicated stream", func() bool {
		_, err := q.stream.CreateStream(t.Context(), jetstream.StreamConfig{
			Name: q.name, Retention: jetstream.WorkQueuePolicy, Replicas: replicas,
		})
		return err == nil
	})

	testbed.Await(t, "the declaration", func() bool { return q.Declare(t.Context()) == nil })

	stream := testbed.Got(q.stream.Stream(t.Context(), q.name))(t)
	testbed.Equal(t, "replicas", stream.CachedInfo().Config.Replicas, replicas)
}

// A stream that keeps what is acknowledged stands for NATS 2.9 after a kill.
func TestDepthLeavesOutWhatNATSKeepsAfterItsAck(t *testing.T) {
	ctx, q := t.Context(), testbed.Got(Open(startNATSPair(t), Orders))(t).(*natsQueue)
	defer q.Close()
	var consumer jetstream.Consumer
	testbed.Await(t, "a stream and its consumer", func() bool {
		_, err := q.stream.CreateStream(ctx, jetstream.StreamConfig{Name: q.name, Retention: jetstream.LimitsPolicy})
		if err == nil {
			consumer, err = q.stream.CreateConsumer(ctx, q.name, jetstream.ConsumerConfig{Durable: consumerName})
		}
		return err == nil
	})
	testbed.Must(t, q.Publish(ctx, []byte("a"), []byte("b")))
	for _, want := range []int64{1, 0} {
		message := testbed.Got(consumer.Next())(t)
		testbed.Equal(t, "depth before the ack", testbed.Got(q.Depth(ctx))(t), want+1)
		testbed.Must(t, message.DoubleAck(ctx))
		testbed.Await(t, "the depth to fall", func() bool { return testbed.Got(q.Depth(ctx))(t) == want })
	}
}
