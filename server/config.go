package server

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/strategy"
)

const (
	shortestSecret = 16
	quorumMasters  = 3
)

// Config describes the server, what it sells, and the stack that it runs on.
type Config struct {
	Strategy string
	Work     time.Duration // a delay that simulates business logic
	Settings settings.Settings

	// The terms of the sales that a worker creates if the ledger lacks them.
	Stock         int64         // of sale 1
	Items         Items         // replaces Stock
	Opens, Closes time.Time     // zero for none
	PayWithin     time.Duration // zero if orders never expire

	RedisURL, QueueURL, LedgerURL string
	RedisRoutes                   map[string]string // dial these addresses in place of those that Redis announces

	TokenSecret, AdminToken, PaymentSecret string
}

func (c Config) takesPayments() bool {
	return c.Settings.Orders.Sandbox || c.Settings.Orders.PaymentURL != ""
}

// Validate reports what is missing from the config. No secret has a default.
func (c Config) Validate() error {
	if len(c.TokenSecret) < shortestSecret || len(c.AdminToken) < shortestSecret {
		return fmt.Errorf("set SECKILL_TOKEN_SECRET and SECKILL_ADMIN_TOKEN to random strings of %d characters or more",
			shortestSecret)
	}
	if c.takesPayments() && (len(c.PaymentSecret) < shortestSecret || c.PaymentSecret == c.TokenSecret ||
		c.PaymentSecret == c.AdminToken) {
		return fmt.Errorf("payments need SECKILL_PAYMENT_SECRET, a random string of its own with %d characters or more",
			shortestSecret)
	}
	if c.RedisURL == "" || c.QueueURL == "" || c.LedgerURL == "" {
		return errors.New(
			"give --redis-url, --queue-url and --db-url, or leave out --role so that seckillctl starts these stores")
	}
	if err := c.Items.validate(); err != nil {
		return err
	}
	if c.Stock < 1 && len(c.Items) == 0 || !c.Closes.IsZero() && !c.Closes.After(c.Opens) {
		return errors.New("the sale needs a stock of 1 or more, and must close after it opens")
	}
	if len(c.RedisRoutes) > 0 && strings.HasPrefix(c.RedisURL, "rediss") {
		return errors.New("--redis-route dials without TLS; use a redis:// URL, or drop the routes")
	}
	if err := queue.Check(c.QueueURL); err != nil {
		return err
	}
	address, err := redisurl.Parse(c.RedisURL)
	if err != nil {
		return err
	}
	switch design, _ := find(c.Strategy); {
	case design.Name != "" && !design.HasWaitingRoom && c.Settings.Overload.WaitingRoom.Size > 0:
		return fmt.Errorf("%s has no waiting room; use reference, or remove overload.waiting_room", design.Name)
	case design.Needs == strategy.RowLocks && strings.HasPrefix(c.LedgerURL, "sqlite:"):
		return fmt.Errorf("%s needs row locks; give --db-url a mysql:// or postgres:// URL", design.Name)
	case design.Needs == strategy.IndependentMasters && len(address.Independent) < quorumMasters:
		return fmt.Errorf("%s needs %d masters; "+
			"give --redis-url as redis+independent://HOST:PORT?addr=HOST:PORT&addr=HOST:PORT",
			design.Name, quorumMasters)
	}
	return nil
}
