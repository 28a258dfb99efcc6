// Command serve runs the shop as a part, with its state in Redis. SHOP_OPTIONS holds its options as JSON.
package main

import (
	"encoding/json"
	"log"
	"net/http"
	"os"

	"github.com/redis/go-redis/v9"

	"seckillctl/e2e/internal/saleshop"
)

func main() {
	var options saleshop.Options
	if err := json.Unmarshal([]byte(os.Getenv("SHOP_OPTIONS")), &options); err != nil {
		log.Fatal(err)
	}
	options.Redis = redis.NewClient(&redis.Options{Addr: os.Getenv("SHOP_REDIS"), MaxRetries: -1})
	log.Fatal(http.ListenAndServe(os.Getenv("SHOP_LISTEN"), saleshop.New(options)))
}
