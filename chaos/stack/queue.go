package stack

import (
	"bytes"
	"context"
	"net"
	"strconv"

	nats "github.com/nats-io/nats-server/v2/server"
)

var brokers = []part{
	{name: "nats", start: (*Stack).startNATS},
	{name: "rabbitmq", installed: rabbitMQInstalled, start: (*Stack).startRabbitMQ},
	{name: "redis-streams", installed: redisInstalled, start: (*Stack).startStreams},
	{name: "kafka", start: (*Stack).startKafka},
}

func (s *Stack) startNATS(ctx context.Context) error {
	node, err := s.newNode("nats", s.self)
	if err != nil {
		return err
	}
	node.args = []string{ChildCommand, "nats", strconv.Itoa(node.port)}
	node.answers = func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", node.Address)
		if err != nil {
			return err
		}
		defer conn.Close()
		deadline, _ := ctx.Deadline()
		_ = conn.SetDeadline(deadline)
		_, err = conn.Read(make([]byte, 1)) // NATS speaks first, once JetStream has recovered
		return err
	}
	s.Queue, s.queueAt = node, func(address string) string { return "nats://" + address }
	s.LoseAcks = misdirectNATSAcks
	s.setPart("queue", "NATS JetStream "+nats.VERSION)
	return node.Start(ctx)
}

// AckLoser takes the acknowledgements out of what is sent to a broker, and reports whether there were any.
type AckLoser func(Chunk) (data []byte, lost bool)

// misdirectNATSAcks sends each to a subject that nobody hears, and the rest flows on.
func misdirectNATSAcks(chunk Chunk) ([]byte, bool) {
	ack, unheard := []byte("PUB $JS.ACK."), []byte("PUB lost.ack")
	return bytes.ReplaceAll(chunk.Data, ack, unheard), bytes.Contains(chunk.Data, ack)
}

// dropChunksWith silences a connection from its first acknowledgement on, which is how TCP loses one.
func dropChunksWith(ack string) AckLoser {
	return func(chunk Chunk) ([]byte, bool) {
		if bytes.Contains(chunk.Data, []byte(ack)) {
			return nil, true
		}
		return chunk.Data, false
	}
}
