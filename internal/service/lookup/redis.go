package lookup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/request"
)

// redisCommands write nothing, and can give one text.
var redisCommands = []string{
	"GET", "GETRANGE", "HGET", "JSON.GET", "LINDEX", "LRANGE", "SMEMBERS", "ZRANGE", "ZREVRANGE", "ZSCORE",
	"EVAL_RO", "EVALSHA_RO", "FCALL_RO",
}

func compileRedis(c *parse.Context, key string, spec Spec, scope *request.Scope) *Query {
	q, words := &Query{}, spec.Command
	if len(words) == 1 {
		words = strings.Fields(words[0])
	}
	for _, word := range words {
		q.args = append(q.args, request.CompileWord(c, key+".command", word, scope))
	}
	switch {
	case len(words) < 2:
		c.Problemf(key+".command", `give a command and its key, as in [GET, "code:{{user}}"]`)
	case !slices.Contains(redisCommands, strings.ToUpper(words[0])):
		c.Problemf(key+".command", "a capture may only read, and %s is not among the commands that it knows; use one of %s",
			words[0], strings.Join(redisCommands, ", "))
	case strings.EqualFold(words[0], "EVAL_RO") && q.args[1].Slots() != nil:
		c.Problemf(key+".command", "a variable cannot be part of a script's text; pass it after the script, for KEYS or ARGV")
	}
	raw, ok := c.Expand(key+".redis", spec.Redis)
	c.NotePasswords(raw)
	if address, err := redisurl.Parse(raw); err == nil {
		address.Trust(c.StoreCAs)
		q.open = func() store { return redisStore{address.Client(timeout, nil)} }
	} else if ok {
		c.Problemf(key+".redis", "%s", c.Secrets.Mask(err.Error()))
	}
	return q
}

type redisStore struct{ redis.UniversalClient }

func (s redisStore) read(ctx context.Context, args []any) (values []string, _ error) {
	reply, err := s.Do(ctx, args...).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return nil, err
	}
	list, isList := reply.([]any)
	if !isList {
		list = []any{reply}
	}
	for _, value := range list {
		switch value := value.(type) {
		case nil:
		case string, int64:
			values = append(values, fmt.Sprint(value))
		case float64:
			values = append(values, strconv.FormatFloat(value, 'f', -1, 64))
		default:
			return nil, errors.New("it gives neither a text nor a number")
		}
	}
	return values, nil
}
