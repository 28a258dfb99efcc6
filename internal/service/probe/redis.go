package probe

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

	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/platform/redisurl"
)

const redisTimeout = 2 * time.Second

// RedisKind reads the reply to a command, the sum of the replies to several, or the backlog of a stream.
type RedisKind struct {
	Redis   string     `yaml:"redis"`
	Command []string   `yaml:"command"`
	Sum     [][]string `yaml:"sum"`
	Stream  string     `yaml:"stream"`
	Group   string     `yaml:"group"`
}

// Redis is a probe's connection to Redis, for callers that check more than its number.
//
// No field or method of Probes or RedisKind names it, or any type of go-redis. Each package that can reach one compiles
// about 3,000 wrappers of Redis commands, and most packages reach these two through the target.
type Redis struct {
	Key     string // in the target file
	Client  redis.UniversalClient
	Address redisurl.Address
	Reads   []string // the Redis keys; nil if a script hides some
}

// Close drops the connection.
func (r *Redis) Close() error { return r.Client.Close() }

// RedisOf returns the connections of the probes that read Redis.
func RedisOf(p *Probes) (servers []Redis) {
	for _, connection := range p.closers {
		if server, isRedis := connection.(*Redis); isRedis {
			servers = append(servers, *server)
		}
	}
	return servers
}

// redisRead is one command of a probe.
type redisRead struct {
	redisCommand
	written string // as in the file, with no variable's value
	args    []any
}

func (k RedisKind) describe() description {
	return description{
		forms:      []string{"{redis, command}", "{redis, sum}", "{redis, stream, group}"},
		chosen:     k.Redis != "" || k.Command != nil || k.Sum != nil || k.readsStream(),
		onlyNumber: k.Sum != nil || k.readsStream(),
	}
}

func (k RedisKind) readsStream() bool { return k.Stream+k.Group != "" }

func (k RedisKind) compile(c compiler) opener {
	var reads []redisRead
	switch {
	case k.readsStream():
		return k.compileStream(c)
	case k.Redis == "" || (k.Command == nil) == (len(k.Sum) == 0):
		c.Problemf(c.key, `give both redis and command, as in {redis: "redis://127.0.0.1:6379", command: [GET, stock]}`+
			", or sum in place of command")
		return nil
	case k.Command != nil:
		reads = append(reads, k.compileRead(c, c.key+".command", k.Command))
	}
	for i, words := range k.Sum {
		reads = append(reads, k.compileRead(c, input.Item(c.key+".sum", i), words))
	}
	server := compileServer(c, k.Redis, keysOf(reads))
	return func(run *Probes) reader {
		client := server.open(run)
		return func(ctx context.Context) (string, error) {
			if k.Command == nil {
				return sumReplies(ctx, run, client, reads)
			}
			value, err := sendRead(ctx, client, reads[0])
			if err != nil {
				return "", err
			}
			return reads[0].text(value, c.spec.JSON != "")
		}
	}
}

// compileServer checks the address, and leaves the client to open.
func compileServer(c compiler, url string, reads []string) Redis {
	raw, ok := c.Expand(c.key+".redis", url)
	if !ok {
		return Redis{}
	}
	c.NotePasswords(raw)
	address, err := redisurl.Parse(raw)
	if err != nil {
		c.Problemf(c.key+".redis", "%s", c.Secrets.Mask(err.Error()))
		return Redis{}
	}
	address.Trust(c.StoreCAs)
	return Redis{Key: c.key, Address: address, Reads: reads}
}

func (r Redis) open(p *Probes) redis.UniversalClient {
	shared := connectionOf(p, r.Key, func() *Redis {
		return &Redis{Key: r.Key, Address: r.Address, Client: r.Address.Client(redisTimeout, nil)}
	})
	shared.Reads = append(shared.Reads, r.Reads...) // each item adds its own
	return shared.Client
}

func (k RedisKind) compileRead(c compiler, key string, words []string) redisRead {
	if words = phrase.Each(words, c.withItem); len(words) == 1 {
		words = strings.Fields(words[0])
	}
	if len(words) < 2 {
		c.Problemf(key, "give a command and its key, as in [GET, stock]")
		return redisRead{}
	}
	name := strings.ToUpper(words[0])
	command, known := redisCommands[name]
	switch {
	case !known:
		c.Problemf(key, "a probe may only read, and %s is not among the known read-only commands; "+
			"use one of %s, or call it in a script with EVAL_RO",
			name, strings.Join(slices.Sorted(maps.Keys(redisCommands)), ", "))
	case command.gives == numberList && k.Sum == nil && c.spec.JSON == "":
		c.Problemf(key, "%s gives several numbers; to add them up, write sum: [[%s, ...]] in place of command, "+
			"or pick one with json", name, name)
	case command.gives.hasFields() && c.spec.JSON == "":
		c.Problemf(key, "%s gives several fields; write it as command, and pick a number with json", name)
	}
	read := redisRead{redisCommand: command, written: strings.Join(words, " ")}
	for _, word := range words {
		arg, _ := c.Expand(key, word)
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

func sendRead(ctx context.Context, client redis.UniversalClient, r redisRead) (any, error) {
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
func sumReplies(ctx context.Context, p *Probes, client redis.UniversalClient, reads []redisRead) (string, error) {
	var sum big.Int // so that an overflow is refused by the gauge, and does not wrap
	for _, read := range reads {
		reply, err := sendRead(ctx, client, read)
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
				return "", p.notWhole(read.written, plainText(value))
			}
			sum.Add(&sum, big.NewInt(number))
		}
	}
	return sum.String(), nil
}
