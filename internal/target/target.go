// Package target turns a target file into requests to send, rules for their replies, and probes for the audit.
package target

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"seckillctl/internal/input"
	"seckillctl/internal/wire"
	"seckillctl/scenarios"
)

// Target is a service that can be rehearsed. Call ReadUsers before sending anything, and Close at the end.
type Target struct {
	Path      string
	Sale      scenarios.Sale
	Endpoints []wire.Endpoint
	Buy       *Step
	Probes    *Probes
	Users     *Users
	Secrets   *Secrets

	// SellsSeveral makes the quantity column of the orders a must.
	SellsSeveral bool

	source *input.Source
	scope  *scope
	users  usersSpec
	ready  *template
}

// compiler carries what every part of a target file needs while it is checked.
type compiler struct {
	*Target
	pathPrefix string
}

// Load reads and checks a target file. It opens no connection. Load may go to loopback and to allowedHosts.
func Load(path string, allowedHosts []string) (*Target, error) {
	text, err := input.ReadText(path, input.MaxYAMLBytes)
	if err != nil {
		return nil, err
	}
	spec := file{Sale: scenarios.Sale{PerUser: 1}, Users: usersSpec{From: 1, Late: defaultLateBuyers}}
	source, err := input.DecodeYAML(path, text, &spec)
	if err != nil {
		return nil, err
	}
	t := &Target{Path: path, Sale: spec.Sale, Secrets: &Secrets{}, source: source, scope: newScope(), users: spec.Users}
	c := &compiler{Target: t}
	c.compileEndpoints(spec, allowedHosts)
	if source.Has("sale.stock") {
		spec.Sale.Validate(source)
	} else {
		source.Problemf("sale", "say how many units are on sale, as in sale: {stock: 100}")
	}
	if spec.Ready != nil {
		t.ready = c.compileRequest("ready", *spec.Ready, noVariables)
	}
	c.declareUsers()
	c.compileSteps(spec)
	t.Probes = c.compileProbes(spec.Audit)
	if err := source.Err(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (c *compiler) compileSteps(spec file) {
	if spec.Buy == nil {
		c.source.Problemf("", "the file has no buy; add its request and outcomes")
		return
	}
	c.Buy = c.compileStep("buy", *spec.Buy)
	c.requireWinningRule("buy", c.Buy)
}

// Close releases the probes' connections.
func (t *Target) Close() { t.Probes.close() }

// beside resolves a path that is relative to the target file.
func (t *Target) beside(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(t.Path), path)
}

const readyTimeout = 2 * time.Second

// Ready checks once that every address takes a connection, and answers the ready request, if there is one, with 2xx.
func (t *Target) Ready(ctx context.Context) error {
	for _, endpoint := range t.Endpoints {
		if err := t.readyAt(ctx, endpoint); err != nil {
			return fmt.Errorf("%s: %w", endpoint.Host, err)
		}
	}
	return nil
}

func (t *Target) readyAt(ctx context.Context, endpoint wire.Endpoint) error {
	conn := wire.NewConn([]wire.Endpoint{endpoint}, 0)
	defer conn.Close()
	if err := conn.Open(ctx, time.Now(), readyTimeout); err != nil || t.ready == nil {
		return err
	}
	if _, err := conn.Exchange(t.ready.render(&Vars{}, conn.Host()), time.Now().Add(readyTimeout)); err != nil {
		return fmt.Errorf("the ready request got no reply: %s", t.Secrets.Mask(err.Error()))
	}
	if status := conn.Reply.StatusCode(); status/100 != 2 {
		return fmt.Errorf("the ready request got status %d: %s", status, t.Secrets.Excerpt(conn.Reply.Body(), nil))
	}
	return nil
}
