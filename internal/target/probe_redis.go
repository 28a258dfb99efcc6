package target

import (
	"context"
	"errors"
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
	Command []any
}

// readCommands each give one number and write nothing.
var readCommands = []string{
	"GET", "HGET", "HLEN", "LLEN", "LINDEX", "SCARD", "ZCARD", "ZSCORE", "ZCOUNT", "XLEN", "BITCOUNT", "EXISTS", "EVAL_RO", "FCALL_RO",
}

func (c *compiler) compileRedisProbe(key string, spec probeSpec) textProbe {
	words := spec.Command
	if len(words) == 1 {
		words = strings.Fields(words[0])
	}
	if spec.Redis == "" || len(words) < 2 {
		c.source.Problemf(key, "give both redis and command, as in {redis: \"redis://127.0.0.1:6379\", command: [GET, stock]}")
		return nil
	}
	if !slices.Contains(readCommands, strings.ToUpper(words[0])) {
		c.source.Problemf(key+".command", "a probe may only read: %s", input.Unknown("command", words[0], readCommands))
	}
	args := make([]any, len(words))
	for i, word := range words {
		args[i], _ = c.expand(key+".command", word)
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
	c.Probes.Redis = append(c.Probes.Redis, RedisProbe{Key: key, Client: client, Address: address, Command: args})
	return func(ctx context.Context) (string, error) {
		value, err := client.Do(ctx, args...).Result()
		if errors.Is(err, redis.Nil) {
			return "", probeError{strings.Join(words, " ") + " found nothing; is the stock loaded under that key?", true}
		}
		return plainText(value), err
	}
}
