package stack

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"seckillctl/internal/platform/docker"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/part"
)

// composeTimeout allows for building and pulling images.
const composeTimeout = time.Hour

// compose is the user's Compose file, brought up as a project of the stack's own.
type compose struct {
	stack *Stack
	file  *docker.ComposeFile
	tool  *process // Compose, with the arguments that every call of it takes

	mu    sync.Mutex // Compose must not run twice at once
	allUp bool

	addresses addressBook
}

// prepareCompose gives the parts of the Compose file their addresses, and builds its images. It starts no container.
func (s *Stack) prepareCompose(ctx context.Context) error {
	engine, err := docker.Connect()
	if err != nil {
		return err
	}
	tool, err := docker.ComposeCommand(ctx)
	if err != nil {
		return err
	}
	if err := s.needGroup(ctx, engine); err != nil {
		return err
	}
	path := s.options.Compose
	args := slices.Concat(tool[1:],
		[]string{"--project-name", s.containers.Name, "--project-directory", filepath.Dir(path), "--file"})
	c := &compose{stack: s}
	if c.file, err = readCompose(ctx, s.containers.Name, tool[0], append(slices.Clone(args), path, "config")); err != nil {
		return input.Errorf(path, "Compose cannot read this file: %s", s.options.Printable(err.Error()))
	}
	for name, value := range c.file.Settings() {
		s.options.OnSetting(name, value)
	}
	node, err := s.newNode("docker.compose")
	if err != nil {
		return err
	}
	changed := filepath.Join(node.dir, "compose.json")
	c.tool, s.compose = node.runAs(tool[0], append(args, changed)...), c
	c.tool.prepareTimeout = composeTimeout
	parts := slices.DeleteFunc(slices.Clone(s.members), func(p *Part) bool { return p.Service == "" })
	for _, p := range parts {
		if err := c.check(p); err != nil {
			return err
		}
		// Compose starts a gateway's server with it, so the gateway cannot start among the stores.
		if !p.InService && slices.ContainsFunc(parts, func(other *Part) bool {
			return (other.Is == part.Server || other.Is == part.Worker) && c.file.DependsOn(p.Service, other.Service)
		}) {
			p.InService, p.Called = true, false
		}
	}
	for _, p := range parts {
		if err := c.declare(ctx, p, parts); err != nil {
			return err
		}
	}
	text, err := c.file.JSON()
	if err = errors.Join(err, os.WriteFile(changed, text, 0o600)); err != nil {
		return err
	}
	if !slices.ContainsFunc(c.file.Services(), func(service string) bool { return c.file.Has(service, "build") }) {
		return nil
	}
	s.options.Say("Building the images of %s.", filepath.Base(path))
	return c.run(ctx, "build") // an image from an earlier day would test the code of that day
}

func readCompose(ctx context.Context, project, program string, args []string) (*docker.ComposeFile, error) {
	config, err := exec.CommandContext(ctx, program, args...).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, errors.New(strings.TrimSpace(string(failure.Stderr)))
	} else if err != nil {
		return nil, err
	}
	return docker.ParseCompose(config, project)
}

func (c *compose) check(p *Part) error {
	path := c.stack.options.Compose
	switch {
	case len(c.file.Services()) == 0:
		return input.Errorf(path, "this file has no services")
	case !slices.Contains(c.file.Services(), p.Service):
		return input.Errorf(path, "parts.%s.service: %s", p.Name, input.Unknown("service", p.Service, c.file.Services()))
	case c.file.Has(p.Service, "network_mode"):
		return input.Errorf(path, "the service %s has network_mode, so no proxy can stand on its links; "+
			"remove that key, or start the service yourself and name it with container and address", p.Service)
	case c.file.IsScaled(p.Service):
		return input.Errorf(path, "the service %s has several containers, and a part is one; "+
			"give each instance a service and a part of its own", p.Service)
	case c.portOf(p) == 0 && (p.Is == part.Server && p.ReadyLog == nil || p.ReadyPath != ""):
		return input.Errorf(path, "the service %s has no ports or expose; "+
			`say where it listens in parts.%s, as in address: "%[1]s:8080"`, p.Service, p.Name)
	}
	return nil
}

// portOf is where the part listens inside its container, or 0.
func (c *compose) portOf(p *Part) (port int) {
	declared := c.file.Ports(p.Service)
	switch {
	case p.Addresses != nil:
		_, text, _ := net.SplitHostPort(p.Addresses[0]) // it has been checked
		port, _ = strconv.Atoi(text)
	case len(declared) > 0 && !slices.Contains(declared, p.Is.UsualPort()) && p.Is != part.RabbitMQ:
		port = declared[0] // RabbitMQ often publishes only its management page
	}
	return cmp.Or(port, p.Is.UsualPort())
}

func (c *compose) declare(ctx context.Context, p *Part, all []*Part) error {
	node, port := p.Node(), c.portOf(p)
	if port > 0 {
		c.file.Publish(p.Service, node.port, port)
	}
	p.Account = c.accountOf(p)
	node.ping, node.startTimeout = p.readyCheck(node, port > 0), max(node.startTimeout, containerStartTimeout)
	host, err := c.divert(ctx, p, all)
	p.useExisting(node, &existing{create: func(ctx context.Context) (*docker.Existing, error) {
		if err := c.run(ctx, "up", "--detach", "--no-recreate", p.Service); err != nil {
			return nil, err
		}
		made, err := c.stack.containers.ServiceContainer(ctx, p.Service)
		if err != nil {
			return nil, err
		}
		p.setVersion("the Compose service " + p.Service)
		return made, c.listen(p, host, append([]int{port}, made.Ports...))
	}})
	return err
}

// accountOf takes what the target file does not say from the variables of the official images.
func (c *compose) accountOf(p *Part) part.Account {
	get := func(names ...string) string { return c.file.Variable(p.Service, names...) }
	var found part.Account
	switch p.Is {
	case part.MySQL:
		found = part.Account{
			User: "root", Password: get("MYSQL_ROOT_PASSWORD", "MARIADB_ROOT_PASSWORD"),
			Database: get("MYSQL_DATABASE", "MARIADB_DATABASE"),
		}
		if user := get("MYSQL_USER", "MARIADB_USER"); user != "" && user == cmp.Or(p.User, user) &&
			(found.Password == "" || user == p.User) {
			found.User, found.Password = user, get("MYSQL_PASSWORD", "MARIADB_PASSWORD")
		}
	case part.Redis:
		found.Password = get("requirepass", "REDIS_PASSWORD")
	case part.Postgres:
		found = part.Account{User: cmp.Or(get("POSTGRES_USER"), "postgres"), Password: get("POSTGRES_PASSWORD")}
		found.Database = cmp.Or(get("POSTGRES_DB"), found.User)
	case part.RabbitMQ:
		found.User = cmp.Or(get("RABBITMQ_DEFAULT_USER"), "guest")
		found.Password = cmp.Or(get("RABBITMQ_DEFAULT_PASS"), "guest")
	}
	return part.Account{
		User: cmp.Or(p.User, found.User), Password: cmp.Or(p.Password, found.Password),
		Database: cmp.Or(p.Database, found.Database),
	}
}

// startTheRest starts the services that are not parts, and that no part depends on.
func (c *compose) startTheRest(ctx context.Context) (err error) {
	if !c.allUp {
		err = c.run(ctx, "up", "--detach", "--no-recreate")
		c.allUp = err == nil
	}
	return err
}

func (c *compose) run(ctx context.Context, args ...string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tool.prepare(ctx, c.tool.program, slices.Concat(c.tool.args, args)...)
}
