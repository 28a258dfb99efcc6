package target

import (
	"context"
	"fmt"
	"time"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/request"
)

const (
	readyTimeout = 2 * time.Second
	readyPoll    = 100 * time.Millisecond
	// startTimeout is for a service that setup has only just started.
	startTimeout = 30 * time.Second
)

// SetUp runs the setup command, and waits until the service is ready.
func (t *Target) SetUp(ctx context.Context) error {
	if t.setup != nil {
		err := t.setup.Run(ctx)
		if t.LearnSecrets(); err != nil {
			return err
		}
	}
	return t.AwaitReady(ctx)
}

// AwaitReady is SetUp where the setup command, if there is one, has run elsewhere.
func (t *Target) AwaitReady(ctx context.Context) error {
	deadline := time.Now()
	if t.setup != nil || t.File.StartsParts() {
		deadline = deadline.Add(startTimeout)
	}
	for {
		err := t.Ready(ctx)
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) || !wait.Sleep(ctx, readyPoll) {
			return fmt.Errorf("the target is not ready: %w; start it, or correct url and ready in %s", err, t.Path)
		}
	}
}

// Ready checks once that every address takes a connection, and answers the ready request, if there is one, with 2xx.
func (t *Target) Ready(ctx context.Context) error {
	for i, server := range t.Pool {
		if err := t.readyOn(ctx, t.Pool[i:i+1].NewConn(0)); err != nil {
			return fmt.Errorf("%s: %w", server.Host, err)
		}
	}
	return nil
}

func (t *Target) readyOn(ctx context.Context, conn *transport.Conn) error {
	defer conn.Close()
	if err := conn.Open(ctx, time.Now(), readyTimeout); err != nil || t.File.Ready == nil {
		return err
	}
	if err := t.askReady(conn, time.Now().Add(readyTimeout)); err != nil {
		return t.noReply(err)
	}
	if status := conn.Reply.StatusCode(); status/100 != 2 {
		said := t.Secrets.Printable(t.Secrets.Excerpt(conn.Reply.Body(), nil))
		return fmt.Errorf("the ready request got status %d: %s", status, said)
	}
	return nil
}

func (t *Target) askReady(conn *transport.Conn, deadline time.Time) error {
	_, err := conn.Exchange(t.File.Ready.Render(&request.Vars{}, conn.Host()), deadline)
	return err
}

func (t *Target) noReply(err error) error {
	return fmt.Errorf("the ready request got no reply: %s", t.Secrets.Explain(err, nil))
}
