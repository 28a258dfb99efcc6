package redisurl

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"
)

// skipHello has a client log in with AUTH. go-redis always starts with HELLO, on which twemproxy closes the
// connection, and has no setting against that. It does go on with AUTH once HELLO is refused.
type skipHello struct{ noHook }

func (skipHello) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		if command.Name() == "hello" {
			return helloRefused{}
		}
		err := next(ctx, command)
		if command.Name() == "auth" && err != nil && strings.Contains(err.Error(), "without any password configured") {
			return nil // as with HELLO, a Redis that has no password accepts any
		}
		return err
	}
}

// helloRefused is a redis.Error.
type helloRefused struct{}

func (helloRefused) Error() string { return "ERR HELLO is not sent" }

func (helloRefused) RedisError() {}
