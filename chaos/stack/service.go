package stack

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/part"
)

// The steps that start the parts of a target file: Place, StartStores, StartService.

// Place gives every part its address, and opens the fixed proxies. For that it starts the stores whose programs the
// stack chooses, and no program of the user's.
func (s *Stack) Place(ctx context.Context) error {
	for _, p := range s.members {
		if p.Start == "" {
			if err := p.declare(ctx); err != nil {
				return err
			}
		}
	}
	if s.options.Compose != "" {
		if err := s.prepareCompose(ctx); err != nil {
			return err
		}
	}
	if err := s.startOwnStores(ctx); err != nil {
		return err
	}
	for _, p := range s.members {
		if p.Run == "" && p.Service == "" { // it is running already, so its variables can fit its topology
			p.identify(ctx)
			p.location = p.asFound()
		}
		if err := errors.Join(p.followForCommands(), p.openFixedProxy()); err != nil {
			return err
		}
	}
	return nil
}

// declare makes the node of a part that the user brings.
func (p *Part) declare(ctx context.Context) error {
	node, err := p.newNamedNode(p.Name)
	if err != nil {
		return err
	}
	if p.Addresses != nil && p.Service == "" {
		node.Address = p.Addresses[0]
		p.listensAt(p.Addresses...)
	}
	if p.Is == part.Redis {
		p.newLoneRedis()
	}
	node.startTimeout, node.ping = p.stack.options.StartTimeout, p.readyCheck(node, p.Addresses != nil || p.FreePort)
	node.advice = fmt.Sprintf("; check ready and address in parts.%s, or raise command_timeout", p.Name)
	switch {
	case p.Run != "":
		return p.declareCommand(node)
	case p.Container != "":
		return p.borrowContainer(ctx, node)
	case p.Service == "":
		node.startTimeout, node.advice = 5*time.Second, fmt.Sprintf("; start it, or correct parts.%s.address", p.Name)
	}
	return nil
}

// reportExits tells OnExit when the node ends by itself.
func (p *Part) reportExits(node *Node, restarts func() bool) {
	go node.boundLog()
	node.onExit = func(how string) bool {
		exit := history.Exit{Part: p.Name, At: time.Now(), How: how, Log: node.lastLines(), Restarted: restarts()}
		p.stack.options.OnExit(exit)
		return exit.Restarted
	}
}

// StartStores starts the parts that need no server or worker, unless they are running.
// variables are those of the rehearsal, which a run command may name.
func (s *Stack) StartStores(ctx context.Context, variables map[string]string) error {
	return s.startInOrder(ctx, false, variables)
}

// StartService is StartStores for the other parts.
func (s *Stack) StartService(ctx context.Context, variables map[string]string) error {
	if err := s.startInOrder(ctx, true, variables); err != nil || s.compose == nil {
		return err
	}
	return s.compose.startTheRest(ctx)
}

// startInOrder starts each part as soon as those that it comes after are ready.
func (s *Stack) startInOrder(ctx context.Context, inService bool, variables map[string]string) error {
	ready := map[string]chan struct{}{}
	for _, p := range s.members {
		ready[p.Name] = make(chan struct{})
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range s.members {
		// The setup command may be what starts a server that is only an address.
		if p.InService != inService || p.Start != "" || p.InService && !p.HasProcess() {
			close(ready[p.Name])
			continue
		}
		group.Go(func() error {
			for _, name := range p.After {
				select {
				case <-ready[name]:
				case <-ctx.Done():
					return context.Cause(ctx)
				}
			}
			p.runVariables.Store(&variables)
			err := p.Node().Start(ctx)
			if err == nil {
				if p.IsOurs() && p.mode == "" {
					p.identify(ctx)
				}
				close(ready[p.Name])
			}
			return err
		})
	}
	return group.Wait()
}

// StopService ends the servers and workers that the stack started. Each gets a moment to end gracefully.
func (s *Stack) StopService() {
	var stopping sync.WaitGroup
	for _, p := range s.members {
		if p.InService && p.IsOurs() && p.nodes != nil {
			stopping.Go(func() {
				p.Node().terminate()
				p.Node().Kill()
			})
		}
	}
	stopping.Wait()
}

// EmptyQueues removes the messages from the brokers that the stack started.
func (s *Stack) EmptyQueues(ctx context.Context) error {
	for _, p := range s.members {
		var err error
		switch {
		case p.Start != "" && p.Is == part.RabbitMQ:
			err = p.emptyRabbitMQ(ctx)
		case p.Start != "" && p.Is == part.NATS:
			err = p.emptyNATS(ctx)
		}
		if err != nil {
			return fmt.Errorf("cannot empty the queues of %s: %w", p.Name, err)
		}
	}
	return nil
}
