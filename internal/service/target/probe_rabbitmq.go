package target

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
)

// queueTotals has the broker ask its queues. The page of one queue, and a list without these options, come from
// statistics that are up to 10 s old. Over AMQP there is no count of the unacknowledged messages at all.
const queueTotals = "?disable_stats=true&enable_queue_totals=true&columns=name,state,messages"

const maxQueueList = 64 << 20

// compileRabbitMQProbe counts a queue's ready and unacknowledged messages, through the management API.
func (c *compiler) compileRabbitMQProbe(key string, spec probeSpec) textProbe {
	if spec.RabbitMQ == "" || spec.Queue == "" {
		c.source.Problemf(key, `give both rabbitmq and queue, as in {rabbitmq: "${SHOP_RABBITMQ}", queue: orders}`)
		return nil
	}
	queue, _ := c.expand(key+".queue", spec.Queue)
	vhost, _ := c.expand(key+".vhost", cmp.Or(spec.VHost, "/"))
	address, ok := c.expand(key+".rabbitmq", spec.RabbitMQ)
	if !ok {
		return nil
	}
	list := strings.TrimSuffix(address, "/") + "/api/queues/" + url.PathEscape(vhost) + queueTotals
	request, err := http.NewRequest(http.MethodGet, list, nil)
	_, rest, _ := strings.Cut(address, "://")
	if err != nil || defaultPorts[request.URL.Scheme] == "" || redisurl.SplitsPassword(rest) {
		c.source.Problemf(key+".rabbitmq", "write the address of the management API, "+
			"as in http://USER:PASSWORD@HOST:15672, with special characters in the password percent-encoded; "+
			"AMQP cannot count unacknowledged messages")
		return nil
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: c.storeCAs}}
	fetch := c.compileFetch(key, request, spec.Headers, transport, maxQueueList)
	return func(ctx context.Context) (string, error) {
		queues, err := fetch(ctx)
		if refusal, ok := errors.AsType[statusError](err); ok {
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
		return "", errors.New("the reply is no list of queues; check that this is RabbitMQ's management API")
	}
	for _, queue := range list.ForEach {
		if queue.Get("name").Str != name {
			continue
		}
		state, messages := queue.Get("state").Str, queue.Get("messages")
		if messages.Type != gjson.Number || slices.Contains([]string{"down", "crashed", "stopped", "minority"}, state) {
			return "", fmt.Errorf("RabbitMQ has no count for the queue %s, whose state is %q", name, state)
		}
		return messages.Raw, nil
	}
	const advice = "correct the name, or declare it in setup"
	return "", probeError{fmt.Sprintf("the vhost %s has no queue %s; %s", vhost, name, advice), true}
}
