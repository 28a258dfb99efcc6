// Package target turns a target file into requests to send, rules for their replies, and probes for the audit.
package target

import (
	"crypto/tls"
	"crypto/x509"
	"path/filepath"
	"time"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

// Target is a service that can be rehearsed. Call SetUp, ReadUsers and LogIn before sending anything else,
// and Close at the end. A step or command is nil if the file has none.
type Target struct {
	Path      string
	Sale      scenarios.Sale
	Endpoints []transport.Endpoint
	Pool      transport.Pool
	Probes    *Probes
	Metrics   *Metrics
	Users     *Users
	Secrets   *Secrets

	Login                []*Step
	Views                map[string]*Step
	Prepare, Buy, Poll   *Step
	PayLink, Pay, Cancel *Step
	Teardown             *Command
	Faults               map[string]Fault

	// What the run tells the target.
	CommandEnv   []string
	SellsSeveral bool // makes the quantity column of the orders a must

	source         *input.Source
	scope          *scope
	users          usersSpec
	ready          *template
	setup          *Command
	commands       []*Command
	commandTimeout time.Duration
}

// compiler carries what every part of a target file needs while it is checked.
type compiler struct {
	*Target
	pathPrefix string
	tls        *tls.Config
	storeCAs   *x509.CertPool // the authorities for the probes' stores; nil means the system's
}

// Load reads and checks a target file. It opens no connection. Load may go to loopback and to allowedHosts.
func Load(path string, allowedHosts []string) (*Target, error) {
	text, err := input.ReadText(path, input.MaxYAMLBytes)
	if err != nil {
		return nil, err
	}
	spec := file{Sale: scenarios.Sale{PerUser: 1}, Users: usersSpec{From: 1, Late: defaultLateBuyers}, CommandTimeout: scenarios.Duration(defaultCommandTimeout)}
	source, err := input.DecodeYAML(path, text, &spec)
	if err != nil {
		return nil, err
	}
	t := &Target{Path: path, Sale: spec.Sale, Secrets: &Secrets{}, source: source, scope: newScope(), users: spec.Users}
	c := &compiler{Target: t}
	c.noteEnvironmentSecrets()
	c.compileEndpoints(spec, allowedHosts)
	t.Pool = transport.NewPool(t.Endpoints)
	c.compileCommands(spec)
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
	if spec.Metrics != nil {
		t.Metrics = c.compileMetrics(*spec.Metrics)
	}
	if err := source.Err(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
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
