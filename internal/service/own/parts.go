package own

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"seckillctl/chaos/stack"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/part"
	"seckillctl/internal/service/probe"
	"seckillctl/internal/service/secrets"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
)

// parts are those of a target file, running. They last from the first rehearsal until Close.
type parts struct {
	stack          *stack.Stack
	file           *targetfile.File // with the parts' addresses
	initialized    bool
	composeSecrets secrets.Set
	secrets        atomic.Pointer[secrets.Set]
	observers      stack.Observers
	restart        bool // before the next rehearsal, even if the file has no reset

	mu  sync.Mutex
	run *service.Run // nil between two rehearsals
}

// place starts the stores that seckillctl configures, and learns where every part listens.
func (p *parts) place(ctx context.Context, file *targetfile.File, run service.Run) (err error) {
	dir, err := filepath.Abs(filepath.Dir(file.Path))
	if err != nil {
		return err
	}
	options := stack.Options{
		Scenario: run.Scenario, Links: true, Dir: dir, StartTimeout: file.CommandTimeout, Observers: p.observers,
		OnCrash:   func(err error) { p.tell(func(run *service.Run) { run.Abort(err) }) },
		OnExit:    func(exit history.Exit) { p.tell(func(run *service.Run) { run.Exited(exit) }) },
		Say:       func(format string, args ...any) { p.tell(func(run *service.Run) { run.Display.Say(format, args...) }) },
		OnSetting: p.noteSetting,
		Printable: func(log string) string { return p.secrets.Load().Printable(p.composeSecrets.Mask(log)) },
	}
	if file.Compose != "" {
		if options.Compose, err = filepath.Abs(file.Compose); err != nil {
			return err
		}
	}
	p.secrets.Store(file.Secrets)
	if p.stack, err = stack.New(options, file.Parts); err != nil {
		return err
	}
	if err := p.stack.Place(ctx); err != nil {
		return err
	}
	p.file, err = file.Locate(p.stack.Variables())
	return err
}

func (p *parts) noteSetting(name, value string) {
	(&parse.Context{Secrets: &p.composeSecrets}).NotePasswords(value)
	// A setting such as AUTH_ENABLED=true has a secret's name, and no secret.
	if secrets.IsSecretName(name) && (len(value) >= secrets.ShortestToken || strings.Contains(strings.ToLower(name), "pass")) {
		p.composeSecrets.Add(value)
	}
}

func (p *parts) serve(run *service.Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.run = run
}

func (p *parts) tell(news func(*service.Run)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.run != nil {
		news(p.run)
	}
}

// start leaves every part running. With reset it also runs the file's reset command, if there is one.
func (p *parts) start(ctx context.Context, run service.Run, t *target.Target, reset bool) error {
	t.LearnSecrets()
	t.Secrets.Include(&p.composeSecrets)
	t.GuardCommands(p.stack.Guard)
	p.secrets.Store(t.Secrets)
	variables := run.Variables()
	show := func(step string) { run.Display.Phase("start", 0, func() string { return p.file.Path + ": " + step }) }
	startService := func() error {
		show("waiting for the service")
		return p.stack.StartService(ctx, variables)
	}
	if err := p.stack.StartStores(ctx, variables); err != nil {
		return err
	}
	stops := reset && p.file.Reset != nil || p.restart
	if p.restart = false; !p.initialized {
		p.findSaleKeys(t)
		if err := p.initialize(ctx, t); err != nil {
			return err
		}
		// It starts before the first reset too, since it may create the tables and queues that reset empties.
		if err := startService(); err != nil {
			return err
		}
		p.initialized = true
	}
	if !stops {
		return startService()
	}
	show("running reset")
	p.stack.StopService()
	if err := p.stack.EmptyQueues(ctx); err != nil {
		return err
	}
	if err := t.RunScript(ctx, p.file.Reset); err != nil {
		return err
	}
	t.LearnSecrets()
	return startService()
}

func (p *parts) initialize(ctx context.Context, t *target.Target) error {
	for _, init := range p.file.Inits {
		if init.Command != nil {
			if err := t.RunScript(ctx, init.Command); err != nil {
				return err
			}
			continue
		}
		tooSlow := fmt.Errorf("it ran for longer than command_timeout, %s", p.file.CommandTimeout)
		limited, cancel := context.WithTimeoutCause(ctx, p.file.CommandTimeout, tooSlow)
		err := p.stack.Member(init.Part).RunSQL(limited, init.Path, init.SQL)
		err = errors.Join(err, context.Cause(limited))
		if cancel(); err != nil {
			return fmt.Errorf("parts.%s.init failed: %s; correct the file, or write init as a command that runs "+
				"the database's own client", init.Part, t.Secrets.Printable(err.Error()))
		}
	}
	return nil
}

// findSaleKeys takes the key that a stock probe reads from a Cluster for the one that decides the sale's shard.
func (p *parts) findSaleKeys(t *target.Target) {
	for _, member := range p.stack.Members() {
		nodes := strings.Split(p.file.Variables[member.Variable("ADDRESSES")], ",")
		for _, source := range probe.RedisOf(t.Probes) {
			if cluster := source.Address.Cluster; member.SaleKey == "" && cluster != nil && len(source.Reads) > 0 &&
				strings.HasPrefix(source.Key, "audit.stock.") && slices.Contains(nodes, cluster.Addrs[0]) {
				member.SaleKey = source.Reads[0]
			}
		}
	}
}

// bypassed returns a sentence for each store that should have been reached through its proxy, and never was. A fault on
// such a store may not have touched the service at all. hit holds the parts that a fault was injected into.
func (p *parts) bypassed(hit []*stack.Part) (sentences []string) {
	for _, member := range p.stack.Members() {
		isHit := slices.Contains(hit, member)
		// In a Compose file, a part that only stores call gets a proxy too.
		isPresumed := member.Service != "" && (member.Is == part.Other || !member.IsMaster() && member.Is == part.Redis)
		switch ignoring := member.IgnoredBy(); {
		case member.InService:
		case !member.WasReached() && (member.Called && !isPresumed || member.Start != "" && isHit):
			sentences = append(sentences, fmt.Sprintf("no connection came through the proxy to %s, "+
				"so the service goes round the proxy or does not use this part: %s", member.Name, member.ProxyAdvice()))
		case isHit && ignoring != nil:
			sentences = append(sentences, fmt.Sprintf("%s never used the address of %s that it was given, "+
				"so it may go round the proxy: make it connect to that address, or remove the variable if it needs none",
				strings.Join(ignoring, " and "), member.Name))
		}
	}
	return sentences
}
