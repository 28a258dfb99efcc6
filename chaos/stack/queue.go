package stack

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"net"
	"strconv"

	"seckillctl/internal/platform/docker"
)

var brokers = []part{
	{name: "nats", software: software{image: "nats:2.11.4"}, start: (*Stack).startNATS},
	{
		name: "rabbitmq", software: software{image: "rabbitmq:3.13.7", installed: rabbitMQInstalled},
		start: (*Stack).startRabbitMQ,
	},
	{name: "redis-streams", software: redisSoftware, start: (*Stack).startStreams},
	{name: "kafka", start: (*Stack).startKafka},
}

func (s *Stack) startNATS(ctx context.Context, image string) error {
	const clientPort = 4222
	node, err := s.newNode("nats")
	if err != nil {
		return err
	}
	if image == "" {
		node.runAs(s.self, ChildCommand, "nats", strconv.Itoa(node.port))
	} else {
		node.runIn(docker.Spec{Image: image, Args: []string{"-js", "-sd", "/data"}, Ports: node.publishing(clientPort)})
	}
	s.Queue, s.queueAt = node, func(address string) string { return "nats://" + address }
	s.LoseAcks = redirectNATSAcks
	return s.startVersioned(ctx, "queue", node, image, func(ctx context.Context) (string, error) {
		version, err := natsVersion(ctx, node.Address)
		return "NATS JetStream " + version, err
	})
}

// natsVersion reads the greeting, which comes once JetStream has recovered.
func natsVersion(ctx context.Context, address string) (string, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	deadline, _ := ctx.Deadline()
	_ = conn.SetDeadline(deadline)
	greeting, err := bufio.NewReader(conn).ReadBytes('\n')
	if err != nil {
		return "", err
	}
	var info struct {
		Version string `json:"version"`
	}
	err = json.Unmarshal(bytes.TrimPrefix(greeting, []byte("INFO ")), &info)
	return info.Version, err
}

// AckLoser takes the acknowledgements out of what is sent to a broker, and reports whether there were any.
type AckLoser func(Chunk) (data []byte, lost bool)

// redirectNATSAcks sends each acknowledgement to a subject with no subscriber, and leaves the other traffic alone.
func redirectNATSAcks(chunk Chunk) ([]byte, bool) {
	ack, unused := []byte("PUB $JS.ACK."), []byte("PUB lost.ack")
	return bytes.ReplaceAll(chunk.Data, ack, unused), bytes.Contains(chunk.Data, ack)
}

// dropChunksWith drops a connection's traffic from its first acknowledgement on, because TCP cannot lose only a part.
func dropChunksWith(ack string) AckLoser {
	return func(chunk Chunk) ([]byte, bool) {
		if bytes.Contains(chunk.Data, []byte(ack)) {
			return nil, true
		}
		return chunk.Data, false
	}
}
