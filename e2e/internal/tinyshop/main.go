// Command tinyshop is a user's service for the tests of parts. It keeps its whole sale in Redis, and needs no other
// file, so that it can run in a container. Its settings come from the environment, or from conf/shop.conf.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

const buyScript = `
if redis.call('HEXISTS', 'orders', ARGV[1]) == 1 then return 409 end
if tonumber(redis.call('GET', 'stock')) < 1 then return 410 end
redis.call('HSET', 'orders', ARGV[1], redis.call('DECR', 'stock') + 1)
return 201`

func main() {
	conf, _ := os.ReadFile("conf/shop.conf") // most tests have none
	for line := range strings.FieldsSeq(string(conf)) {
		name, value, _ := strings.Cut(line, "=")
		_ = os.Setenv(name, value)
	}
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "SECKILL_") || strings.HasPrefix(variable, "SHOP_") {
			fmt.Println(variable)
		}
	}
	store := redis.NewClient(&redis.Options{
		Addr: os.Getenv("SHOP_REDIS"), Password: os.Getenv("SHOP_PASSWORD"), MaxRetries: -1, PoolSize: 1024,
	})
	if os.Getenv("SHOP_ROLE") == "worker" {
		work(store)
	}
	log.Fatal(http.ListenAndServe(os.Getenv("SHOP_LISTEN"), routes(store)))
}

// work crashes when Redis fails once.
func work(store *redis.Client) {
	for started := false; ; time.Sleep(20 * time.Millisecond) {
		switch err := store.Ping(context.Background()).Err(); {
		case err == nil && !started:
			started = true
			fmt.Println("consumer started")
		case err != nil && started:
			fmt.Printf("\x1b[31mgiving up\x1b[0m on the password %s: %v\n", os.Getenv("SHOP_PASSWORD"), err)
			os.Exit(7)
		}
	}
}

func routes(store *redis.Client) http.Handler {
	var buys atomic.Int64
	mux := http.NewServeMux()
	handle := func(path string, answer func(context.Context, *http.Request) (status int, body any, _ error)) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			status, body, err := answer(r.Context(), r)
			if err != nil {
				status, body = http.StatusInternalServerError, err.Error()
			}
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	handle("/buy", func(ctx context.Context, r *http.Request) (int, any, error) {
		buys.Add(1)
		status, err := store.Eval(ctx, buyScript, nil, r.FormValue("user")).Int()
		return status, nil, err
	})
	handle("/stock", func(ctx context.Context, _ *http.Request) (int, any, error) {
		left, err := store.Get(ctx, "stock").Int()
		return http.StatusOK, left, err
	})
	handle("/orders", func(ctx context.Context, _ *http.Request) (int, any, error) {
		stored, err := store.HGetAll(ctx, "orders").Result()
		orders := []map[string]string{}
		for user, id := range stored {
			orders = append(orders, map[string]string{"order_id": id, "user_id": user})
		}
		return http.StatusOK, orders, err
	})
	handle("/open", func(ctx context.Context, r *http.Request) (int, any, error) {
		fmt.Println("opened after buys:", buys.Load())
		store.Del(ctx, "orders") // the next command reports a failure
		return http.StatusOK, nil, store.Set(ctx, "stock", r.FormValue("stock"), 0).Err()
	})
	return mux
}
