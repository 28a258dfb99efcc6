package stack

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"seckillctl/internal/platform/docker"
)

func (p *Part) startNATS(ctx context.Context, image string) error {
	node, err := p.newNode("nats")
	if err != nil {
		return err
	}
	if image == "" {
		node.runAs(p.stack.self, ChildCommand, "nats", strconv.Itoa(node.port)).env = []string{
			natsUser + "=" + p.User, natsPassword + "=" + p.Password,
		}
	} else {
		args := []string{"-js", "-sd", "/data"}
		if p.Password != "" {
			args = append(args, "--user", p.User, "--pass", p.Password)
		}
		node.runIn(docker.Spec{Image: image, Args: args, Ports: node.publishing(p.Is.UsualPort())})
	}
	return p.startVersioned(ctx, node, image, func(ctx context.Context) (string, error) {
		version, err := natsVersion(ctx, node.Address)
		return "NATS JetStream " + version, err
	})
}

// emptyNATS purges every stream but those that hold key-value and object stores.
func (p *Part) emptyNATS(ctx context.Context) error {
	return p.eachStream(ctx, func(broker jetstream.JetStream, name string) error {
		stream, err := broker.Stream(ctx, name)
		if err != nil || strings.HasPrefix(name, "KV_") || strings.HasPrefix(name, "OBJ_") {
			return err
		}
		return stream.Purge(ctx)
	})
}

func (p *Part) eachStream(ctx context.Context, visit func(broker jetstream.JetStream, name string) error) error {
	conn, err := nats.Connect(p.URL(p.location))
	if err != nil {
		return err
	}
	defer conn.Close()
	broker, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	names := broker.StreamNames(ctx)
	for name := range names.Name() {
		err = errors.Join(err, visit(broker, name))
	}
	return errors.Join(err, names.Err())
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
