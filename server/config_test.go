package server

import (
	"strings"
	"testing"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/testbed"
)

const (
	tokenSecret = "sixteen-letters!"
	adminToken  = "sixteen-letters?"
)

func TestValidateSaysWhatIsMissing(t *testing.T) {
	good := Config{
		Strategy: "reference", Stock: 1, Settings: settings.Default(), TokenSecret: tokenSecret, AdminToken: adminToken,
		RedisURL: "redis://redis.invalid", QueueURL: "nats://nats.invalid", LedgerURL: "sqlite:ledger.db",
	}
	testbed.Must(t, good.Validate())
	for _, c := range []struct {
		want  string
		spoil func(*Config)
	}{
		{"SECKILL_TOKEN_SECRET", func(c *Config) { c.TokenSecret = "" }},
		{"SECKILL_TOKEN_SECRET", func(c *Config) { c.TokenSecret = tokenSecret[1:] }},
		{"SECKILL_ADMIN_TOKEN", func(c *Config) { c.AdminToken = "" }},
		{"SECKILL_ADMIN_TOKEN", func(c *Config) { c.AdminToken = adminToken[1:] }},
		{"SECKILL_PAYMENT_SECRET", func(c *Config) { c.Settings.Orders.Sandbox = true }},
		{"SECKILL_PAYMENT_SECRET", func(c *Config) { c.Settings.Orders.Sandbox, c.PaymentSecret = true, tokenSecret }},
		{"a stock of 1 or more", func(c *Config) { c.Stock = 0 }},
		{"--redis-url", func(c *Config) { c.RedisURL = "" }},
		{"--queue-url", func(c *Config) { c.QueueURL = "" }},
		{"--db-url", func(c *Config) { c.LedgerURL = "" }},
		{"not a Redis URL", func(c *Config) { c.RedisURL = "redis.invalid:6379" }},
	} {
		config := good
		c.spoil(&config)
		if err := config.Validate(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error that names %s", err, c.want)
		}
	}
}

func TestAnUnknownStrategyIsNamed(t *testing.T) {
	if err := ServeAPI(t.Context(), Config{Strategy: "wishful"}, testbed.Listen(t)); err == nil ||
		!strings.Contains(err.Error(), "wishful") {
		t.Errorf("got %v", err)
	}
}
