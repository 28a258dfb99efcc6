package target

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"seckillctl/internal/load/transport"
)

const (
	readyTimeout = 2 * time.Second
	readyPoll    = 100 * time.Millisecond
	// startPatience is for a service that setup has only just started.
	startPatience = 30 * time.Second
)

// Fault is the user's commands for one fault. Heal and Confirm may be nil.
type Fault struct{ Inject, Heal, Confirm *Command }

func (c *compiler) compileCommands(spec file) {
	if c.commandTimeout = spec.CommandTimeout.Std(); c.commandTimeout == 0 {
		c.source.Problemf("command_timeout", "no command can finish in 0s; give it time, as in 60s")
	}
	c.setup, c.Teardown = c.compileCommand("setup", spec.Setup), c.compileCommand("teardown", spec.Teardown)
	c.Faults = map[string]Fault{}
	for _, name := range slices.Sorted(maps.Keys(spec.Faults)) {
		key, fault := "faults."+name, spec.Faults[name]
		if fault.Inject == "" {
			c.source.Problemf(key, "say how to cause it, as in {inject: docker kill shop-mq, heal: docker start shop-mq}")
		}
		c.Faults[name] = Fault{
			c.compileCommand(key+".inject", fault.Inject), c.compileCommand(key+".heal", fault.Heal), c.compileCommand(key+".confirm", fault.Confirm),
		}
	}
}

// HasSetup reports whether the users file and the stores may be other than they are now by the time of the load.
func (t *Target) HasSetup() bool { return t.setup != nil }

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
	if t.setup != nil {
		deadline = deadline.Add(startPatience)
	}
	for {
		err := t.Ready(ctx)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			return fmt.Errorf("the target is not ready: %w; start it, or mend url and ready in %s", err, t.Path)
		}
		time.Sleep(readyPoll)
	}
}

// Ready checks once that every address takes a connection, and answers the ready request, if there is one, with 2xx.
func (t *Target) Ready(ctx context.Context) error {
	for i, endpoint := range t.Endpoints {
		if err := t.readyAt(ctx, t.Pool[i:i+1].NewConn(0)); err != nil {
			return fmt.Errorf("%s: %w", endpoint.Host, err)
		}
	}
	return nil
}

func (t *Target) readyAt(ctx context.Context, conn *transport.Conn) error {
	defer conn.Close()
	if err := conn.Open(ctx, time.Now(), readyTimeout); err != nil || t.ready == nil {
		return err
	}
	if _, err := conn.Exchange(t.ready.render(&Vars{}, conn.Host()), time.Now().Add(readyTimeout)); err != nil {
		return fmt.Errorf("the ready request got no reply: %s", t.Secrets.explain(err, nil))
	}
	if status := conn.Reply.StatusCode(); status/100 != 2 {
		said := t.Secrets.printable(t.Secrets.Excerpt(conn.Reply.Body(), nil))
		return fmt.Errorf("the ready request got status %d: %s", status, said)
	}
	return nil
}
