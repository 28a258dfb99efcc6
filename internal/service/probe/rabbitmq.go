package probe

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/internal/service/internal/httpget"
)

// queueTotals has the broker ask its queues. The page of one queue, and a list without these options, come from
// statistics that are up to 10 s old. Over AMQP there is no count of the unacknowledged messages at all.
const queueTotals = "?disable_stats=true&enable_queue_totals=true&columns=name,state,messages"

const maxQueueList = 64 << 20

// RabbitMQKind counts a queue's ready and unacknowledged messages, through the management API.
type RabbitMQKind struct {
	RabbitMQ string `yaml:"rabbitmq"`
	VHost    string `yaml:"vhost"`
	Queue    string `yaml:"queue"`
}

func (k RabbitMQKind) describe() description {
	return description{forms: []string{"{rabbitmq, queue}"}, chosen: k != RabbitMQKind{}, onlyNumber: true}
}

func (k RabbitMQKind) compile(c compiler) opener {
	if k.RabbitMQ == "" || k.Queue == "" {
		c.Problemf(c.key, `give both rabbitmq and queue, as in {rabbitmq: "${SHOP_RABBITMQ}", queue: orders}`)
		return nil
	}
	queue, _ := c.Expand(c.key+".queue", k.Queue)
	vhost, _ := c.Expand(c.key+".vhost", cmp.Or(k.VHost, "/"))
	address, ok := c.Expand(c.key+".rabbitmq", k.RabbitMQ)
	if !ok {
		return nil
	}
	if name, isURL := strings.CutSuffix(k.RabbitMQ, "_URL}"); isURL { // a started part has both addresses
		address = cmp.Or(c.Variables[strings.TrimPrefix(name, "${")+"_MANAGEMENT_URL"], address)
	}
	list := strings.TrimSuffix(address, "/") + "/api/queues/" + url.PathEscape(vhost) + queueTotals
	request, err := http.NewRequest(http.MethodGet, list, nil)
	_, rest, _ := strings.Cut(address, "://")
	if err != nil || !httpget.IsHTTP(request.URL) || redisurl.SplitsPassword(rest) {
		c.Problemf(c.key+".rabbitmq", "write the address of the management API, "+
			"as in http://USER:PASSWORD@HOST:15672, with special characters in the password percent-encoded; "+
			"AMQP cannot count unacknowledged messages")
		return nil
	}
	get := httpget.From(c.Context, c.key, request, c.spec.Headers, &tls.Config{RootCAs: c.StoreCAs}, maxQueueList)
	return func(run *Probes) reader {
		client := get.Open(run.secrets)
		run.closeLater(client)
		return queueReader(client, vhost, queue)
	}
}

func queueReader(client *httpget.Client, vhost, queue string) reader {
	return func(ctx context.Context) (string, error) {
		queues, err := client.Get(ctx)
		if refusal, ok := errors.AsType[httpget.StatusError](err); ok {
			return "", fmt.Errorf("%w; check the address and the password, and that the user has the tag management "+
				"and access to the vhost %s", refusal, vhost)
		} else if err != nil {
			return "", err
		}
		return queueDepth(queues, vhost, queue)
	}
}

func queueDepth(queues, vhost, name string) (string, error) {
	list := gjson.Parse(queues)
	if !gjson.Valid(queues) || !list.IsArray() {
		return "", errors.New("the reply is not a list of queues; check that this is RabbitMQ's management API")
	}
	for _, queue := range list.ForEach {
		if queue.Get("name").Str != name {
			continue
		}
		state, messages := queue.Get("state").Str, queue.Get("messages")
		down := slices.Contains([]string{"down", "crashed", "stopped", "minority"}, state)
		if messages.Type != gjson.Number || down {
			return "", fmt.Errorf("RabbitMQ has no count for the queue %s, whose state is %q", name, state)
		}
		return messages.Raw, nil
	}
	const advice = "correct the name, or declare it in setup"
	return "", probeError{fmt.Sprintf("the vhost %s has no queue %s; %s", vhost, name, advice), true}
}
