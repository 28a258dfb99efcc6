// Package server is the reference server. An API instance answers buyers; the worker carries their orders to the
// ledger. They share nothing but Redis, the queue and the ledger, so each is a process of its own.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"seckillctl/server/internal/admin"
	"seckillctl/server/internal/api"
	"seckillctl/server/internal/consumer"
	"seckillctl/server/internal/fastconn"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/payment"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/registry"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/supervisor"
	"seckillctl/server/internal/tracing"
)

const (
	startTimeout  = 20 * time.Second
	shutdownGrace = 5 * time.Second
	idleTimeout   = 2 * time.Minute
	maxBody       = 64 << 10
	maxHeaders    = 8 << 10
)

// ServeAPI answers buyers on listener until ctx ends, and then finishes the requests that are under way.
func ServeAPI(ctx context.Context, config Config, listener net.Listener) error {
	defer listener.Close() // a shutdown before Serve would leave it open
	p, err := open(ctx, config, tracing.API)
	if err != nil {
		return err
	}
	defer p.close()
	p.warnIfRedisIsNotDurable(ctx)
	selling, stopSelling := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSelling()
	parts := api.Parts{
		Settings: config.Settings, Work: config.Work, Ledger: p.ledger, Redis: p.newRedis(), Tracer: p.tracer,
		NewSeller: func(listing *registry.Listing) sale.Seller {
			return p.design.NewSeller(selling, p.partsFor(listing))
		},
		Awaited: config.Items.IDs(), TokenSecret: config.TokenSecret, AdminToken: config.AdminToken,
	}
	if config.takesPayments() {
		parts.PaymentSecret = payment.Secret(config.PaymentSecret)
	}
	if p.visits != nil {
		parts.Visits = consumer.NewVisitLog(selling, p.visits)
	}
	clientTimeout := config.Settings.Overload.ClientTimeout.Std()
	instance := api.New(selling, parts)
	server := &fasthttp.Server{
		Handler: instance.Handle, ErrorHandler: api.HandleReadError,
		ReadTimeout: clientTimeout, WriteTimeout: clientTimeout, IdleTimeout: idleTimeout,
		MaxRequestBodySize: maxBody, ReadBufferSize: maxHeaders,
		NoDefaultServerHeader: true, CloseOnShutdown: true,
		SecureErrorLogMessage: true, DisablePreParseMultipartForm: true,
		// Many bad requests must not flood the log.
		Logger: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	slog.Info("selling", "strategy", p.design.Name, "address", listener.Addr())
	serve := func() error { return fastconn.Serve(server, listener, instance.AnswerSoldOut) }
	return serveUntil(ctx, serve, server.ShutdownWithContext)
}

// ServeWorker prepares the stores, and then stores orders and answers the admin on listener until ctx ends.
// It never reloads stock over a running sale.
func ServeWorker(ctx context.Context, config Config, listener net.Listener) error {
	p, err := open(ctx, config, tracing.Worker)
	if err != nil {
		return err
	}
	defer p.close()
	if err := p.prepareStores(ctx); err != nil {
		return fmt.Errorf("cannot prepare the sale: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	newWorker := func(listing *registry.Listing) sale.Worker { return p.design.NewWorker(p.partsFor(listing)) }
	workers := supervisor.Start(ctx, newWorker, &consumer.Consumer{
		Orders: p.orders, Visits: p.visits, Ledger: p.ledger, Overload: config.Settings.Overload, Tracer: p.tracer,
	}, p.design.Payable)
	defer workers.Wait()
	defer stop()
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for _, s := range config.sales() {
		// A sale that ended long ago is in the ledger, but is no longer served.
		if _, err := workers.Prepared(starting, s.ID); err != nil && !errors.Is(err, ledger.ErrNoSale) {
			return err
		}
	}
	p.warnIfRedisIsNotDurable(ctx) // only now, since a worker may start before Redis does

	adminAPI := admin.API{
		Supervisor: workers, Ledger: p.ledger, Redis: sync.OnceValue(p.newRedis), Token: config.AdminToken,
	}
	server := &http.Server{
		Handler: adminAPI.Handler(), ReadTimeout: config.Settings.Overload.ClientTimeout.Std(),
		IdleTimeout: idleTimeout,
	}
	slog.Info("working", "strategy", p.design.Name, "address", listener.Addr())
	return serveUntil(ctx, func() error { return server.Serve(listener) }, server.Shutdown)
}

func (p *process) prepareStores(ctx context.Context) error {
	steps := []func(context.Context) error{p.ledger.Migrate}
	for _, q := range []queue.Queue{p.orders, p.visits} {
		if q != nil {
			steps = append(steps, q.Declare)
		}
	}
	// The start timeout limits the retries, but not a preload that is running.
	steps = append(steps, func(context.Context) error {
		return p.ledger.Initialize(ctx, p.Settings.Preload, p.sales()...)
	})
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for _, step := range steps {
		err := retry.UntilSuccess(starting, "preparing the stores", func() error { return step(starting) })
		if err != nil {
			return err
		}
	}
	return nil
}

func serveUntil(ctx context.Context, serve func() error, shutdown func(context.Context) error) error {
	failed := make(chan error, 1)
	go func() { failed <- serve() }()
	select {
	case err := <-failed:
		return errors.Join(errors.New("the listener closed"), err)
	case <-ctx.Done():
	}
	slog.Info("shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	return shutdown(grace)
}
