package target

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/platform/redisurl"
)

const redisTimeout = 2 * time.Second

// RedisProbe is a probe's way into Redis, for those who would look at more than its number.
type RedisProbe struct {
	Key     string // in the target file
	Client  redis.UniversalClient
	Address redisurl.Address
	Reads   []string // the Redis keys; nil if a script hides some
}

// redisRead is one command of a probe.
type redisRead struct {
	redisCommand
	written string // as in the file, with no variable's value
	args    []any
}

func (c *compiler) compileRedisProbe(key string, spec probeSpec) textProbe {
	var reads []redisRead
	switch {
	case spec.Redis == "" || (spec.Command == nil) == (len(spec.Sum) == 0):
		c.source.Problemf(key, "give both redis and command, as in {redis: \"redis://127.0.0.1:6379\", command: [GET, stock]}, or sum in place of command")
		return nil
	case spec.Command != nil:
		reads = append(reads, c.compileRedisRead(key+".command", spec.Command, spec))
	}
	for i, words := range spec.Sum {
		reads = append(reads, c.compileRedisRead(input.Item(key+".sum", i), words, spec))
	}
	client := c.openRedis(key, spec.Redis, keysOf(reads))
	if spec.Command == nil {
		return func(ctx context.Context) (string, error) { return c.sumReplies(ctx, client, reads) }
	}
	return func(ctx context.Context) (string, error) {
		value, err := reads[0].do(ctx, client)
		if err != nil {
			return "", err
		}
		return reads[0].text(value, spec.JSON != "")
	}
}

// openRedis connects to nothing yet. It returns nil if the address is wrong.
func (c *compiler) openRedis(key, written string, reads []string) redis.UniversalClient {
	raw, ok := c.expand(key+".redis", written)
	if !ok {
		return nil
	}
	c.notePasswords(raw)
	address, err := redisurl.Parse(raw)
	if err != nil {
		c.source.Problemf(key+".redis", "%s", c.Secrets.Mask(err.Error()))
		return nil
	}
	address.Trust(c.storeCAs)
	client := address.Client(redisTimeout, nil)
	c.Probes.closers = append(c.Probes.closers, client)
	c.Probes.Redis = append(c.Probes.Redis, RedisProbe{Key: key, Client: client, Address: address, Reads: reads})
	return client
}

func (c *compiler) compileRedisRead(key string, words []string, spec probeSpec) redisRead {
	if len(words) == 1 {
		words = strings.Fields(words[0])
	}
	if len(words) < 2 {
		c.source.Problemf(key, "give a command and its key, as in [GET, stock]")
		return redisRead{}
	}
	name := strings.ToUpper(words[0])
	command, known := redisCommands[name]
	switch {
	case !known:
		c.source.Problemf(key, "a probe may only read, and %s is not among the commands that are known to; "+
			"use one of %s, or call it in a script with EVAL_RO",
			name, strings.Join(slices.Sorted(maps.Keys(redisCommands)), ", "))
	case command.gives == numberList && spec.Sum == nil && spec.JSON == "":
		c.source.Problemf(key, "%s gives several numbers; to add them up, write sum: [[%s, ...]] in place of command, "+
			"or pick one with json", name, name)
	case command.gives.hasFields() && spec.JSON == "":
		c.source.Problemf(key, "%s gives several fields; write it as command, and pick a number with json", name)
	}
	read := redisRead{redisCommand: command, written: strings.Join(words, " ")}
	for _, word := range words {
		arg, _ := c.expand(key, word)
		read.args = append(read.args, arg)
	}
	return read
}

func keysOf(reads []redisRead) (keys []string) {
	for _, read := range reads {
		if read.keys == nil {
			return nil
		}
		for _, key := range read.keys(read.args) {
			keys = append(keys, fmt.Sprint(key))
		}
	}
	return keys
}

func (r redisRead) do(ctx context.Context, client redis.UniversalClient) (any, error) {
	value, err := client.Do(ctx, r.args...).Result()
	if errors.Is(err, redis.Nil) {
		return nil, r.foundNothing()
	}
	return value, err
}

// text writes a reply as a number or, for a path to pick from, as JSON.
func (r redisRead) text(reply any, asJSON bool) (string, error) {
	if !asJSON {
		reply = r.gives.counted(reply)
	}
	switch reply.(type) {
	case []any, map[any]any:
		text, err := json.Marshal(forJSON(reply, r.gives == namedFields))
		return string(text), err
	}
	return plainText(reply), nil
}

func (r redisRead) foundNothing() error {
	return probeError{r.written + " found nothing; is the stock loaded under that key?", true}
}

// sumReplies sends the commands one by one, since on Cluster no transaction spans their slots.
func (t *Target) sumReplies(ctx context.Context, client redis.UniversalClient, reads []redisRead) (string, error) {
	var sum big.Int // so that an overflow is refused by the gauge, and does not wrap
	for _, read := range reads {
		reply, err := read.do(ctx, client)
		if err != nil {
			return "", err
		}
		reply = read.gives.counted(reply)
		values, several := reply.([]any)
		if !several {
			values = []any{reply}
		}
		if len(values) == 0 || slices.Contains(values, nil) {
			return "", read.foundNothing()
		}
		for _, value := range values {
			number, err := parseWhole(plainText(value))
			if err != nil {
				return "", fmt.Errorf("%s gave %q, which is not a whole number", read.written, t.Secrets.Excerpt([]byte(plainText(value)), nil))
			}
			sum.Add(&sum, big.NewInt(number))
		}
	}
	return sum.String(), nil
}
