package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
	"seckillctl/server"
)

var roles = []string{"api", "worker", "describe"}

type serveFlags struct {
	role, listen, out string
	configPath        string
	payWithin         time.Duration
	addresses         server.Addresses
	config            server.Config
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the reference server on its own",
		Long: `Start the bundled stack, write a target file that describes it, and serve until Ctrl-C.

With --role, run one process of the server against parts that you started. It then needs the
three URLs, and SECKILL_TOKEN_SECRET and SECKILL_ADMIN_TOKEN in the environment
(and SECKILL_PAYMENT_SECRET, to take payments):
  api       answers buyers; run as many as you like
  worker    prepares the sale, stores its orders and answers the admin
  describe  writes the target file and the buyers' tokens into --out`,
		Example: `  seckillctl serve --stock 1000
  seckillctl serve --role api --redis-url redis://127.0.0.1:6379 \
    --queue-url nats://127.0.0.1:4222 --db-url sqlite:ledger.db`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			scenario, source := scenarios.Default(), input.NewSource("serve")
			scenario.Sale.PayWithin = scenarios.Duration(f.payWithin)
			if f.configPath != "" {
				if err := f.readConfig(&scenario.Server); err != nil {
					return err
				}
			}
			if applyOverrides(cmd.Flags(), &scenario, source); source.Err() != nil {
				return source.Err()
			}
			scenario.Validate(source)
			if f.role == "" {
				validateBundled(scenario, source)
			} else { // its stack is whatever the URLs name
				stack.Validate(scenario, strategyNames(), source)
			}
			f.validate(cmd, source)
			if err := source.Err(); err != nil {
				return err
			}
			if f.role == "" {
				return cannotRun(serveStack(cmd, scenario))
			}
			return f.serveRole(cmd.Context(), scenario)
		},
	}
	addOverrides(cmd, "users", "stock", "strategy", "servers", "redis", "queue", "db", "runtime", "gateway", "work")
	flags := cmd.Flags()
	flags.StringVar(&f.configPath, "config", "", "`file` with the server's settings and URLs")
	flags.DurationVar(&f.payWithin, "pay-within", 15*time.Minute, "`time` after which an unpaid order expires; 0s for never")
	flags.StringVar(&f.role, "role", "", "run one process in this `role`: api, worker or describe")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "`address` of an api or worker")
	flags.StringVar(&f.config.RedisURL, "redis-url", "", "`URL` of Redis: redis://, redis+sentinel://, redis+cluster:// or redis+independent://; or set SECKILL_REDIS_URL")
	flags.StringToStringVar(&f.config.RedisRoutes, "redis-route", nil, "reach a Redis node at another address, as `ANNOUNCED=ACTUAL`; may be repeated")
	flags.Lookup("redis-route").DefValue = "" // or the help would show []
	flags.StringVar(&f.config.QueueURL, "queue-url", "", "`URL` of the queue: nats://, amqp://, redis:// or kafka://; or set SECKILL_QUEUE_URL")
	flags.StringVar(&f.config.LedgerURL, "db-url", "", "`URL` of the ledger: sqlite:PATH, mysql:// or postgres://; or set SECKILL_DB_URL")
	flags.TimeVar(&f.config.Opens, "opens", time.Time{}, []string{time.RFC3339Nano}, "when the sale opens, in RFC 3339")
	flags.TimeVar(&f.config.Closes, "closes", time.Time{}, []string{time.RFC3339Nano}, "when it closes")
	flags.StringSliceVar(&f.addresses.APIs, "api-url", []string{"http://127.0.0.1:8080"}, "for describe: `URL` of each api")
	flags.StringVar(&f.addresses.Worker, "worker-url", "http://127.0.0.1:8081", "for describe: `URL` of the worker")
	flags.StringVar(&f.addresses.Gateway, "gateway-url", "", "for describe: `URL` that buyers use in place of those of the apis")
	flags.StringVar(&f.out, "out", ".", "for describe: the `folder` to write to")
	completeWith(cmd, "role", roles)
	return cmd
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
	for _, flag := range []string{"listen", "redis-url", "redis-route", "queue-url", "db-url", "opens", "closes", "api-url", "worker-url", "gateway-url", "out"} {
		if f.role == "" && cmd.Flags().Changed(flag) {
			source.SetByFlag(flag, "--"+flag)
			source.Problemf(flag, "this is for one process of the server; add --role")
		}
	}
}

func (f *serveFlags) serveRole(ctx context.Context, scenario scenarios.Scenario) error {
	config := f.config
	config.Strategy, config.Stock, config.Work = scenario.Stack.Strategy, int64(scenario.Sale.Stock), scenario.Stack.Work.Std()
	config.Settings, config.PayWithin = scenario.Server, f.payWithin
	config.TokenSecret, config.AdminToken = os.Getenv("SECKILL_TOKEN_SECRET"), os.Getenv("SECKILL_ADMIN_TOKEN")
	config.RedisURL = cmp.Or(config.RedisURL, os.Getenv("SECKILL_REDIS_URL"))
	config.QueueURL = cmp.Or(config.QueueURL, os.Getenv("SECKILL_QUEUE_URL"))
	config.LedgerURL = cmp.Or(config.LedgerURL, os.Getenv("SECKILL_DB_URL"))
	config.PaymentSecret = os.Getenv("SECKILL_PAYMENT_SECRET")
	if err := config.Validate(); err != nil {
		return err
	}
	if f.role == "describe" {
		return cannotRun(server.Describe(config, f.out, f.addresses, scenario.Crowd.Users))
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.listen)
	if err != nil {
		return cannotRun(fmt.Errorf("%w; choose another --listen", err))
	}
	if f.role == "api" {
		return cannotRun(server.ServeAPI(ctx, config, listener))
	}
	return cannotRun(server.ServeWorker(ctx, config, listener))
}

func serveStack(cmd *cobra.Command, scenario scenarios.Scenario) error {
	ctx, abort := context.WithCancelCause(cmd.Context())
	defer abort(nil)
	if err := stack.Installed(scenario); err != nil {
		return err
	}
	say := func(format string, args ...any) { fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...) }
	running, err := stack.Start(ctx, stack.Options{Scenario: scenario, StockKey: strategyOf(scenario).StockKey, OnCrash: abort, Say: say})
	if err == nil {
		defer running.Stop()
		out := cmd.OutOrStdout()
		fmt.Fprintf(out, "Selling %d units by %s. Redis: %s.\n", scenario.Sale.Stock, scenario.Stack.Strategy, running.Parts["redis"])
		if running.Warning != "" {
			fmt.Fprintln(out, running.Warning)
		}
		front := running.Servers
		if running.Gateway != nil {
			front = append([]*stack.Node{running.Gateway}, front...)
		}
		for _, node := range append(slices.Clone(front), running.Worker) {
			fmt.Fprintf(out, "  %-9s http://%s\n", node.Name, node.Address)
		}
		fmt.Fprintf(out, "The sale page is http://%s/sales/1/page#token=TOKEN\n", front[0].Address)
		fmt.Fprintf(out, "The buyers' tokens and the logs are beside the target file. Ctrl-C stops the stack and removes them.\n")
		fmt.Fprintf(out, "Rehearse it with:\n  seckillctl run --target %s\n", shellescape.Quote(running.TargetFile))
		<-ctx.Done()
		err = context.Cause(ctx)
	}
	if cmd.Context().Err() != nil {
		return nil
	}
	return err
}
