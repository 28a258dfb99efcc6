// Package server is the bundled sale server. An API instance answers buyers; the worker carries their orders to the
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

	"seckillctl/server/internal/api"
	"seckillctl/server/internal/outage"
	"seckillctl/server/internal/token"
)

const (
	saleID        = 1
	startTimeout  = 20 * time.Second
	shutdownGrace = 5 * time.Second
	maxRequest    = 64 << 10
)

// Config describes a sale and the stack that it runs on.
type Config struct {
	Strategy      string
	Stock         int64
	Opens, Closes time.Time     // zero for none
	Work          time.Duration // stands for business logic

	RedisURL, QueueURL, LedgerURL string
	RedisRoutes                   map[string]string // dial these addresses in place of those that Redis announces

	TokenSecret, AdminToken string
}

// ServeAPI answers buyers on listener until ctx ends, and then finishes the requests that are under way.
func ServeAPI(ctx context.Context, config Config, listener net.Listener) error {
	defer listener.Close() // a shutdown that comes before Serve does not know of it
	design, parts, closeParts, err := open(config)
	if err != nil {
		return err
	}
	defer closeParts()
	selling, stopSelling := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSelling()
	server := &fasthttp.Server{
		Handler:            api.Buyers(saleID, design.NewSeller(selling, parts), token.NewSigner(config.TokenSecret)),
		MaxRequestBodySize: maxRequest, NoDefaultServerHeader: true, CloseOnShutdown: true, SecureErrorLogMessage: true,
	}
	slog.Info("selling", "strategy", design.Name, "address", listener.Addr())
	return serveUntil(ctx, func() error { return server.Serve(listener) }, server.ShutdownWithContext)
}

// ServeWorker prepares the stores, and then stores orders and answers the admin on listener until ctx ends.
// It never reloads stock over a running sale.
func ServeWorker(ctx context.Context, config Config, listener net.Listener) error {
	design, parts, closeParts, err := open(config)
	if err != nil {
		return err
	}
	defer closeParts()
	worker := design.NewWorker(parts)
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for _, step := range []func(context.Context) error{
		parts.Ledger.Migrate, func(ctx context.Context) error { return parts.Ledger.CreateSale(ctx, parts.Sale) },
		parts.Queue.Declare, worker.Prepare,
	} {
		if err := outage.WaitOut(starting, "preparing the sale", func() error { return step(starting) }); err != nil {
			return fmt.Errorf("cannot prepare the sale: %w", err)
		}
	}

	ctx, stop := context.WithCancel(ctx)
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	working.Go(func() { worker.Run(ctx) })
	server := &http.Server{Handler: api.Admin(saleID, worker, parts.Ledger, config.AdminToken), ReadHeaderTimeout: shutdownGrace}
	slog.Info("working", "strategy", design.Name, "address", listener.Addr())
	return serveUntil(ctx, func() error { return server.Serve(listener) }, server.Shutdown)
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
