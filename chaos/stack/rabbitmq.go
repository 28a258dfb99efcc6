package stack

import (
	"context"
	"crypto/rand"
	"time"

	"seckillctl/internal/platform/docker"
	"seckillctl/internal/platform/rabbitnode"
)

// rabbitMQStartTimeout is for a busy machine: the start takes seconds of CPU.
const rabbitMQStartTimeout = 2 * time.Minute

func rabbitMQInstalled() error {
	_, err := rabbitnode.Program()
	return err
}

func (s *Stack) startRabbitMQ(ctx context.Context, image string) error {
	const clientPort = 5672
	node, err := s.newNode("rabbitmq")
	if err != nil {
		return err
	}
	rabbit := rabbitnode.Node{Dir: node.dir, Port: node.port, Password: rand.Text()}
	if image != "" {
		node.runIn(docker.Spec{Image: image, Ports: node.publishing(clientPort), Env: map[string]string{
			"RABBITMQ_DEFAULT_USER": rabbitnode.User, "RABBITMQ_DEFAULT_PASS": rabbit.Password,
		}})
	} else if err := s.rabbitMQProcess(node, rabbit); err != nil {
		return err
	}
	node.startTimeout = rabbitMQStartTimeout
	s.Queue, s.queueAt, s.LoseAcks = node, rabbit.URL, dropBasicAck
	return s.startVersioned(ctx, "queue", node, image, func(ctx context.Context) (string, error) {
		version, err := rabbit.Version(ctx)
		return "RabbitMQ " + version, err
	})
}

func (s *Stack) rabbitMQProcess(node *Node, rabbit rabbitnode.Node) (err error) {
	if rabbit.Program, err = rabbitnode.Program(); err != nil {
		return err
	}
	if rabbit.UnusedPort, err = s.ports.reserve(); err != nil {
		return err
	}
	broker := node.runAs(rabbit.Program)
	broker.childrenLeaveGroup = true
	broker.args, broker.env, err = rabbit.Prepare()
	return err
}

// dropBasicAck looks for the size, class and method of a basic.ack frame. No JSON body can hold those bytes.
var dropBasicAck = dropChunksWith("\x00\x00\x00\x0d\x00\x3c\x00\x50")
