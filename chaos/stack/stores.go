package stack

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"seckillctl/internal/platform/rabbitnode"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

// program is how the stack starts a part of one type.
type program struct {
	software
	// start returns once the part answers. image is "" for a process.
	start func(p *Part, ctx context.Context, image string) error
}

var programs = map[part.Type]program{
	part.Redis:    {redisSoftware, (*Part).startRedis},
	part.Streams:  {redisSoftware, (*Part).startStreams},
	part.NATS:     {software{image: "nats:2.11.4"}, (*Part).startNATS},
	part.RabbitMQ: {software{image: "rabbitmq:3.13.7", installed: finds(rabbitnode.Program)}, (*Part).startRabbitMQ},
	part.Kafka:    {software{}, (*Part).startKafka},
	part.SQLite:   {software{}, (*Part).useSQLite},
	part.MySQL:    {software{image: "mariadb:11.4.5", installed: finds(findMySQL)}, (*Part).startMySQL},
	part.Postgres: {software{image: "postgres:17.5", installed: finds(findPostgres)}, (*Part).startPostgres},
	part.Nginx:    {software{image: "nginx:1.28.0", installed: finds(findNginx)}, (*Part).startNginx},
}

func finds[T any](find func() (T, error)) func() error {
	return func() error {
		_, err := find()
		return err
	}
}

// Installed returns an error, which says what to install, if a valid scenario needs programs for the reference stack
// that this machine lacks and that Docker cannot provide.
func Installed(scenario scenarios.Scenario) error {
	parts := ReferenceParts(scenario.Stack)
	if !NeedsRealRedis(scenario) {
		parts = slices.DeleteFunc(parts, func(p part.Spec) bool { return p.Is == part.Redis })
	}
	return CanStart(parts, scenario.Stack.Runtime)
}

// CanStart is Installed for any parts.
func CanStart(parts []part.Spec, runtime string) error {
	var failures []error
	for _, p := range parts {
		if p.Start == "" {
			continue
		}
		_, err := programs[p.Is].needsDocker(runtime)
		if failures = append(failures, err); err != nil && runtime == "docker" {
			break // the other parts would give the same error
		}
	}
	return errors.Join(failures...)
}

// startOwnStores starts the parts whose programs the stack chooses and configures.
func (s *Stack) startOwnStores(ctx context.Context) error {
	stores, ctx := errgroup.WithContext(ctx)
	for _, p := range s.members {
		if p.Start != "" && !p.InService {
			stores.Go(func() error { return p.startProgram(ctx) })
		}
	}
	return stores.Wait()
}

func (p *Part) startProgram(ctx context.Context) error {
	chosen := programs[p.Is]
	image, err := p.stack.imageFor(ctx, chosen.software)
	if err != nil && p.Is == part.Redis {
		return p.emulateRedis(ctx, err)
	} else if err != nil {
		return err
	}
	return chosen.start(p, ctx, image)
}
