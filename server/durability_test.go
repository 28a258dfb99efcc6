package server_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckillctl/server"
	"seckillctl/server/internal/api/apitest"
	"seckillctl/server/internal/testbed"
)

// It takes over the default logger, so it is not parallel.
func TestEachProcessWarnsOnceOfARedisThatRepliesBeforeItSyncs(t *testing.T) {
	const durable = "--appendonly yes --appendfsync always"
	for name, c := range map[string]struct {
		strategy, redis, set string
		unchecked            int
	}{
		"defaults":     {strategy: "reference", set: "appendonly yes, appendfsync always"},
		"no file":      {strategy: "reference", redis: "--appendfsync always", set: "appendonly yes"},
		"every second": {strategy: "reference", redis: "--appendonly yes", set: "appendfsync always"},
		"not in a rewrite": {
			strategy: "reference", redis: durable + " --no-appendfsync-on-rewrite yes",
			set: "no-appendfsync-on-rewrite no",
		},
		"durable":          {strategy: "reference", redis: durable},
		"CONFIG forbidden": {strategy: "reference", redis: "--rename-command CONFIG hidden", unchecked: 2},
		"stock in SQL":     {strategy: "db-conditional"},
	} {
		t.Run(name, func(t *testing.T) {
			log := testbed.Got(os.Create(filepath.Join(t.TempDir(), "log")))(t)
			defer log.Close()
			defer slog.SetDefault(slog.Default())
			slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
			shop := apitest.Open(t, 1, func(config *server.Config) {
				config.Strategy, config.RedisURL = c.strategy, "redis://"+testbed.StartRedis(t,
					strings.Fields(c.redis)...).Address
			})
			testbed.Equal(t, "outcome", shop.API.As("ann", buy).Outcome, "won")

			logged, warnings := string(testbed.Got(os.ReadFile(log.Name()))(t)), 0
			if c.set != "" {
				warnings = 2 // the worker's and the instance's
			}
			testbed.Equal(t, "warnings", strings.Count(logged, `level=WARN msg="Redis replies before`), warnings)
			testbed.Equal(t, "advice", strings.Count(logged, `set="`+c.set+`"`), warnings)
			testbed.Equal(t, "unchecked", strings.Count(logged, "could not check"), c.unchecked)
		})
	}
}
