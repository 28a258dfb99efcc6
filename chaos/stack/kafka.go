package stack

import (
	"cmp"
	"context"
	"encoding/binary"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// kafkaSession is short, so that a dead worker's partition is reassigned well before a run counts as settled.
const kafkaSession = 2 * time.Second

func (p *Part) startKafka(ctx context.Context, _ string) error {
	s := p.stack
	node, err := p.newNode("kfake")
	if err != nil {
		return err
	}
	// Clients connect to the address that the broker advertises, so all must share one proxy.
	if s.options.Links {
		if p.Proxy, err = p.open(route{to: node.Address, host: loopback}, "0"); err != nil {
			return err
		}
	}
	node.runAs(s.self, ChildCommand, "kfake", node.Address+","+cmp.Or(p.Proxy, node.Address))
	node.ping = func(ctx context.Context) error {
		client, err := kgo.NewClient(kgo.SeedBrokers(node.Address), kgo.WithContext(ctx))
		if err != nil {
			return err
		}
		defer client.Close()
		return client.Ping(ctx)
	}
	s.Warning = "Kafka is experimental, and this broker is a fake (kfake): " +
		"the results do not apply to a real Kafka broker."
	p.setVersion(
		"Kafka, experimental, on a fake broker (kfake " + moduleVersion("github.com/twmb/franz-go/pkg/kfake") + ")")
	return node.Start(ctx)
}

// dropOffsetCommit drops a chunk that holds an OffsetCommit request. Each request starts with its size and its kind.
func dropOffsetCommit(chunk Chunk) (data []byte, lost bool) {
	const sizeBytes, kindBytes = 4, 2
	for rest := chunk.Data; len(rest) >= sizeBytes+kindBytes; {
		size := int64(binary.BigEndian.Uint32(rest))
		if rest = rest[sizeBytes:]; size < kindBytes || size > int64(len(rest)) {
			break // part of a long request
		}
		if kmsg.Key(binary.BigEndian.Uint16(rest)) == kmsg.OffsetCommit {
			return nil, true
		}
		rest = rest[size:]
	}
	return chunk.Data, false
}

// runKfake takes "LISTEN,ADVERTISED", and keeps its data in the working folder.
func runKfake(ctx context.Context, addresses string) error {
	listen, advertise, _ := strings.Cut(addresses, ",")
	advertised, err := netip.ParseAddrPort(advertise)
	if err != nil {
		return err
	}
	broker, err := kfake.NewCluster(
		kfake.NumBrokers(1), kfake.DefaultNumPartitions(1), kfake.DataDir("data"), kfake.SyncWrites(),
		kfake.GroupMinSessionTimeout(kafkaSession), kfake.WithLogger(kfake.BasicLogger(os.Stderr, kfake.LogLevelInfo)),
		kfake.ListenFn(func(network, _ string) (net.Listener, error) {
			listener, err := net.Listen(network, listen)
			return advertising{listener, net.TCPAddrFromAddrPort(advertised)}, err
		}))
	if err != nil {
		return err
	}
	<-ctx.Done()
	broker.Close()
	return nil
}

// advertising makes kfake advertise another address than the one that it listens on.
type advertising struct {
	net.Listener
	address net.Addr
}

func (a advertising) Addr() net.Addr { return a.address }
