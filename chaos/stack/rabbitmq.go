package stack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"seckillctl/internal/platform/docker"
	"seckillctl/internal/platform/rabbitnode"
)

// rabbitMQStartTimeout is for a busy machine: the start takes seconds of CPU.
const rabbitMQStartTimeout = 2 * time.Minute

// startRabbitMQ gives a user's broker the management API, without which its queues cannot be counted or listed.
func (p *Part) startRabbitMQ(ctx context.Context, image string) error {
	const usualManagementPort = 15672
	node, err := p.newNode("rabbitmq")
	if err != nil {
		return err
	}
	rabbit := rabbitnode.Node{Dir: node.dir, Port: node.port, User: p.User, Password: p.Password}
	spec := docker.Spec{Image: image, Ports: node.publishing(p.Is.UsualPort()), Env: map[string]string{
		"RABBITMQ_DEFAULT_USER": p.User, "RABBITMQ_DEFAULT_PASS": p.Password,
	}}
	if !p.stack.isReference {
		port, err := p.stack.ports.reserve()
		if err != nil {
			return err
		}
		p.location.Management = net.JoinHostPort(loopback, strconv.Itoa(port))
		rabbit.Management = fmt.Sprintf(`{tcp_config, [{ip, %q}, {port, %d}]}`, loopback, port)
		spec.Ports[port], spec.Env["RABBITMQ_ENABLED_PLUGINS"] = usualManagementPort, "rabbitmq_management"
	}
	if image != "" {
		node.runIn(spec)
	} else if err := p.stack.rabbitMQProcess(node, rabbit); err != nil {
		return err
	}
	node.startTimeout = rabbitMQStartTimeout
	return p.startVersioned(ctx, node, image, func(ctx context.Context) (string, error) {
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

// emptyRabbitMQ purges until nothing is left. A purge misses the messages that a consumer held, until the broker has
// noticed that the consumer is gone.
func (p *Part) emptyRabbitMQ(ctx context.Context) error {
	return Await(ctx, "its queues to be empty", func(context.Context) error {
		var queues []struct {
			Name, Vhost string
			Messages    int
		}
		list, err := p.manage(ctx, http.MethodGet, "?disable_stats=true&enable_queue_totals=true")
		if err == nil {
			err = json.Unmarshal(list, &queues)
		}
		for _, queue := range queues {
			if queue.Messages > 0 {
				_, failure := p.manage(ctx, http.MethodDelete,
					"/"+url.PathEscape(queue.Vhost)+"/"+url.PathEscape(queue.Name)+"/contents")
				err = cmp.Or(failure, fmt.Errorf("the queue %s has %d messages", queue.Name, queue.Messages))
			}
		}
		return err
	})
}

// manage calls the management API for queues.
func (p *Part) manage(ctx context.Context, method, path string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, "http://"+p.location.Management+"/api/queues"+path, nil)
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(p.User, p.Password)
	_, body, err := exchange(request)
	return body, err
}
