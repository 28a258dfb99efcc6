package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/internal/service/bundled"
	"seckillctl/scenarios"
	"seckillctl/server"
)

var roles = []string{"api", "worker", "describe"}

type serveFlags struct {
	role, listen, out string
	configPath        string
	items             []string
	payWithin         time.Duration
	addresses         server.Addresses
	config            server.Config
	overrides         plan.Overrides
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the reference server on its own",
		Long: `Start the reference stack: the reference server with its Redis, queue and database. Write a target
file that describes it, and serve until Ctrl-C.

With --role, run one process of the server against a Redis, queue and database that you started. It
then needs their URLs, and SECKILL_TOKEN_SECRET and SECKILL_ADMIN_TOKEN in the environment
(and SECKILL_PAYMENT_SECRET, to take payments):
  api       answers buyers; run as many as you like
  worker    prepares the sale, stores its orders and answers admin requests
  describe  writes the target file and the buyers' tokens into --out`,
		Example: `  seckillctl serve --stock 1000
  seckillctl serve --items 1=100,2=500,3=500
  seckillctl serve --role api --redis-url redis://127.0.0.1:6379 \
    --queue-url nats://127.0.0.1:4222 --db-url sqlite:ledger.db`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	addOverrides(cmd, &f.overrides,
		"users", "stock", "strategy", "servers", "redis", "queue", "db", "runtime", "gateway", "work")
	flags := cmd.Flags()
	flags.StringSliceVar(&f.items, "items", nil,
		"sell several items instead of --stock, as `ID=STOCK`,ID=STOCK; an ID is a whole number")
	flags.StringVar(&f.configPath, "config", "", "`file` with the server's settings and URLs")
	flags.DurationVar(&f.payWithin, "pay-within", 15*time.Minute,
		"`duration` after which an unpaid order expires; 0s means never")
	flags.StringVar(&f.role, "role", "", "run one process in this `role`: api, worker or describe")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "`address` that the api or worker role listens on")
	flags.StringVar(&f.config.RedisURL, "redis-url", "",
		"`URL` of Redis: redis://, redis+sentinel://, redis+cluster:// or redis+independent://; "+
			"or set SECKILL_REDIS_URL")
	flags.StringToStringVar(&f.config.RedisRoutes, "redis-route", nil,
		"reach a Redis node at another address, as `ANNOUNCED=ACTUAL`; may be repeated")
	flags.Lookup("redis-route").DefValue = "" // or the help would show []
	flags.StringVar(&f.config.QueueURL, "queue-url", "",
		"`URL` of the queue: nats://, amqp://, redis:// or kafka://; or set SECKILL_QUEUE_URL")
	flags.StringVar(&f.config.LedgerURL, "db-url", "",
		"`URL` of the database: sqlite:PATH, mysql:// or postgres://; or set SECKILL_DB_URL")
	flags.TimeVar(&f.config.Opens, "opens", time.Time{}, []string{time.RFC3339Nano},
		"when the sale opens, in RFC 3339")
	flags.TimeVar(&f.config.Closes, "closes", time.Time{}, []string{time.RFC3339Nano},
		"when the sale closes, in RFC 3339")
	flags.StringSliceVar(&f.addresses.APIs, "api-url", []string{"http://127.0.0.1:8080"},
		"for describe: `URL` of each API instance")
	flags.StringVar(&f.addresses.Worker, "worker-url", "http://127.0.0.1:8081", "for describe: `URL` of the worker")
	flags.StringVar(&f.addresses.Gateway, "gateway-url", "",
		"for describe: gateway `URL` that buyers use instead of the API URLs")
	flags.StringVar(&f.out, "out", ".", "for describe: the `folder` to write to, which is created if it is missing")
	completeWith(cmd, "role", roles)
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command) error {
	scenario, source := scenarios.Default(), input.NewSource("serve")
	scenario.Sale.PayWithin = scenarios.Duration(f.payWithin)
	if f.configPath != "" {
		if err := f.readConfig(&scenario.Server); err != nil {
			return err
		}
	}
	if cmd.Flags().Changed("items") {
		f.readItems(&scenario.Sale, source)
	}
	if f.overrides.Apply(&scenario, source); source.Err() != nil {
		return source.Err()
	}
	scenario.Validate(source)
	if f.role == "" {
		bundled.Validate(scenario, source)
	} else { // its stack is whatever the URLs name
		stack.Validate(scenario, bundled.StrategyNames(), source)
	}
	if f.validate(cmd, source); source.Err() != nil {
		return source.Err()
	}
	if f.role == "" {
		return bundled.Serve(cmd.Context(), scenario, cmd.OutOrStdout(), cmd.ErrOrStderr())
	}
	return f.serveRole(cmd.Context(), scenario)
}

func (f *serveFlags) validate(cmd *cobra.Command, source *input.Source) {
	if f.role != "" && !slices.Contains(roles, f.role) {
		source.SetByFlag("role", "--role")
		source.Problemf("role", "%s", input.Unknown("role", f.role, roles))
	}
	if f.payWithin < 0 {
		source.SetByFlag("pay-within", "--pay-within")
		source.Problemf("pay-within", "%s is negative; use 0s or more", f.payWithin)
	}
	for _, flag := range []string{
		"listen", "redis-url", "redis-route", "queue-url", "db-url", "opens", "closes",
		"api-url", "worker-url", "gateway-url", "out",
	} {
		if f.role == "" && cmd.Flags().Changed(flag) {
			source.SetByFlag(flag, "--"+flag)
			source.Problemf(flag, "this is for one process of the server; add --role")
		}
	}
}

func (f *serveFlags) serveRole(ctx context.Context, scenario scenarios.Scenario) error {
	config := f.config
	config.Strategy, config.Work = scenario.Stack.Strategy, scenario.Stack.Work.Std()
	config.Stock = int64(scenario.Sale.Stock)
	config.Settings, config.PayWithin = scenario.Server, f.payWithin
	config.TokenSecret, config.AdminToken = os.Getenv("SECKILL_TOKEN_SECRET"), os.Getenv("SECKILL_ADMIN_TOKEN")
	config.RedisURL = cmp.Or(config.RedisURL, os.Getenv("SECKILL_REDIS_URL"))
	config.QueueURL = cmp.Or(config.QueueURL, os.Getenv("SECKILL_QUEUE_URL"))
	config.LedgerURL = cmp.Or(config.LedgerURL, os.Getenv("SECKILL_DB_URL"))
	config.PaymentSecret = os.Getenv("SECKILL_PAYMENT_SECRET")
	if err := config.Validate(); err != nil {
		return input.Bad(err)
	}
	if f.role == "describe" {
		return f.describe(config, scenario.Crowd.Users)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another --listen", err)
	}
	if f.role == "api" {
		return server.ServeAPI(ctx, config, listener)
	}
	return server.ServeWorker(ctx, config, listener)
}

func (f *serveFlags) describe(config server.Config, buyers int) error {
	err := server.Describe(config, f.out, f.addresses, buyers)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w; choose another folder with --out", failure.Path, failure.Err)
	}
	return err
}
