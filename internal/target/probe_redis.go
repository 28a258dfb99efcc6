package target

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/input"
	"seckillctl/internal/redisurl"
)

const redisTimeout = 2 * time.Second

// RedisProbe is a probe's way into Redis, for those who would look at more than its number.
type RedisProbe struct {
	Key     string // in the target file
	Client  redis.UniversalClient
	Address redisurl.Address
	Reads   []string // the Redis keys; nil if a script hides some
}

// readCommands each give one number and write nothing. A sum also takes those that give several.
var (
	readCommands = []string{
		"GET", "HGET", "HLEN", "LLEN", "LINDEX", "SCARD", "ZCARD", "ZSCORE", "ZCOUNT", "XLEN", "BITCOUNT", "EXISTS", "EVAL_RO", "FCALL_RO",
	}
	sumCommands = slices.Concat(readCommands, []string{"MGET", "HMGET", "HVALS"})
)

// redisRead is one command of a probe.
type redisRead struct {
	written string // as in the file, with no variable's value
	name    string
	args    []any
}

func (c *compiler) compileRedisProbe(key string, spec probeSpec) textProbe {
	var reads []redisRead
	switch {
	case spec.Redis == "" || (spec.Command == nil) == (len(spec.Sum) == 0):
		c.source.Problemf(key, "give both redis and command, as in {redis: \"redis://127.0.0.1:6379\", command: [GET, stock]}, or sum in place of command")
		return nil
	case spec.Command != nil:
		reads = append(reads, c.compileRedisRead(key+".command", spec.Command, readCommands))
	case spec.JSON != "":
		c.source.Problemf(key+".json", "a sum is a number, with no field to pick; remove json")
	}
	for i, words := range spec.Sum {
		reads = append(reads, c.compileRedisRead(input.Item(key+".sum", i), words, sumCommands))
	}
	raw, ok := c.expand(key+".redis", spec.Redis)
	if !ok {
		return nil
	}
	c.notePasswords(raw)
	address, err := redisurl.Parse(raw)
	if err != nil {
		c.source.Problemf(key+".redis", "%s", c.Secrets.Mask(err.Error()))
		return nil
	}
	client := address.Client(redisTimeout, nil)
	c.Probes.closers = append(c.Probes.closers, client)
	c.Probes.Redis = append(c.Probes.Redis, RedisProbe{Key: key, Client: client, Address: address, Reads: keysOf(reads)})
	if spec.Command == nil {
		return func(ctx context.Context) (string, error) { return c.sumReplies(ctx, client, reads) }
	}
	return func(ctx context.Context) (string, error) {
		value, err := reads[0].do(ctx, client)
		return plainText(value), err
	}
}

func (c *compiler) compileRedisRead(key string, words, allowed []string) redisRead {
	if len(words) == 1 {
		words = strings.Fields(words[0])
	}
	if len(words) < 2 {
		c.source.Problemf(key, "give a command and its key, as in [GET, stock]")
		return redisRead{}
	}
	read := redisRead{written: strings.Join(words, " "), name: strings.ToUpper(words[0])}
	if !slices.Contains(allowed, read.name) {
		if slices.Contains(sumCommands, read.name) {
			c.source.Problemf(key, "%s gives several numbers; to add them up, write sum: [[%s, ...]] in place of command", read.name, read.name)
		} else {
			c.source.Problemf(key, "a probe may only read: %s", input.Unknown("command", words[0], allowed))
		}
	}
	for _, word := range words {
		arg, _ := c.expand(key, word)
		read.args = append(read.args, arg)
	}
	return read
}

func keysOf(reads []redisRead) (keys []string) {
	for _, read := range reads {
		if read.args == nil || strings.HasSuffix(read.name, "_RO") {
			return nil
		}
		named := read.args[1:2]
		if read.name == "MGET" || read.name == "EXISTS" {
			named = read.args[1:]
		}
		for _, key := range named {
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
