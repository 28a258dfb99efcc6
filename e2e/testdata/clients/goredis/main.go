// Command goredis does what clients.py does, with go-redis and RESP3. It uses Sentinel if a master is named, and
// otherwise Cluster.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const script = `if KEYS[1] == 'b' then redis.call('set', KEYS[1], string.rep('x', 1000)) end
return string.match(redis.call('info', 'server'), 'tcp_port:(%d+)')`

func main() {
	ctx := context.Background()
	client := redis.NewUniversalClient(&redis.UniversalOptions{
		Addrs: strings.Split(os.Getenv("REDIS_ADDRESSES"), ","), MasterName: os.Getenv("REDIS_MASTER"), Protocol: 3,
	})
	hello, err := client.Do(ctx, "HELLO").Result()
	if _, isMap := hello.(map[any]any); !isMap {
		log.Fatalf("the connection does not use RESP3: %v, %v", hello, err)
	}
	calls, err := os.Create(filepath.Join(os.Getenv("LOGS"), "goredis.log"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("every client works")
	for {
		for _, key := range []string{"b", "c", "a"} {
			start := time.Now()
			port, err := client.Eval(ctx, script, []string{key}).Text()
			result := "ok " + port
			if err != nil {
				result = "error " + err.Error()
				if cluster, ok := client.(*redis.ClusterClient); ok {
					cluster.ReloadState(ctx)
				}
			}
			fmt.Fprintln(calls, time.Since(start).Milliseconds(), result)
			time.Sleep(50 * time.Millisecond)
		}
	}
}
