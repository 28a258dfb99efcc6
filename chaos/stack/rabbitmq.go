package stack

import (
	"context"
	"crypto/rand"
	"time"

	"seckillctl/internal/rabbitnode"
)

// erlangPatience is for a busy machine: the start takes seconds of CPU.
const erlangPatience = 2 * time.Minute

func rabbitMQInstalled() error {
	_, err := rabbitnode.Program()
	return err
}

func (s *Stack) startRabbitMQ(ctx context.Context) error {
	program, err := rabbitnode.Program()
	if err != nil {
		return err
	}
	node, err := s.newNode("rabbitmq", program)
	if err != nil {
		return err
	}
	dead, err := s.ports.reserve()
	if err != nil {
		return err
	}
	rabbit := rabbitnode.Node{Program: program, Dir: node.dir, Port: node.port, DeadPort: dead, Password: rand.Text()}
	if node.args, node.env, err = rabbit.Prepare(); err != nil {
		return err
	}
	node.patience, node.scatters = erlangPatience, true
	node.answers = func(ctx context.Context) error {
		_, err := rabbit.Version(ctx)
		return err
	}
	s.Queue, s.queueAt, s.LoseAcks = node, rabbit.URL, dropBasicAck
	if err := node.Start(ctx); err != nil {
		return err
	}
	return Await(ctx, "RabbitMQ's version", func(ctx context.Context) error {
		version, err := rabbit.Version(ctx)
		s.setPart("queue", "RabbitMQ "+version)
		return err
	})
}

// dropBasicAck looks for the size, class and method of that frame, which no JSON body can hold.
var dropBasicAck = dropChunksWith("\x00\x00\x00\x0d\x00\x3c\x00\x50")
