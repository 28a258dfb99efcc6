package stack

import (
	"context"
	"net"
	"strconv"

	nats "github.com/nats-io/nats-server/v2/server"
)

var brokers = []part{{name: "nats", start: (*Stack).startNATS}}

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
	s.setPart("queue", "NATS JetStream "+nats.VERSION)
	return node.Start(ctx)
}
