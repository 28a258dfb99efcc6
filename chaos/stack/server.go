package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/service/part"
	"seckillctl/scenarios"

	"golang.org/x/sync/errgroup"
)

// startServer runs `seckillctl serve` once for each role, as an operator would.
func (s *Stack) startServer(ctx context.Context) error {
	scenario := s.options.Scenario
	secrets := []string{
		"SECKILL_TOKEN_SECRET=" + rand.Text(), "SECKILL_ADMIN_TOKEN=" + rand.Text(),
		"SECKILL_PAYMENT_SECRET=" + rand.Text(),
	}
	config, err := s.writeConfig()
	if err != nil {
		return err
	}
	shared := []string{
		"serve", "--strategy", scenario.Stack.Strategy, stockFlag(scenario.Sale),
		"--work", scenario.Stack.Work.String(),
		"--pay-within", scenario.Sale.PayWithin.String(), "--config", config,
	}
	times := map[string]time.Duration{"--opens": scenario.Sale.Opens.Std(), "--closes": scenario.Sale.Closes.Std()}
	for flag, offset := range times {
		if offset > 0 && s.LoadStart.IsZero() {
			s.LoadStart = time.Now().Add(openingLead + s.preloadTime() + s.registrationTime())
		}
		if offset > 0 {
			shared = append(shared, flag, s.LoadStart.Add(offset).Format(time.RFC3339Nano))
		}
	}
	newRole := func(p *Part, role string) (*Node, error) {
		node, err := p.newNamedNode(p.Name)
		if err != nil {
			return nil, err
		}
		urls, err := s.storeURLs(func(store *Part) (part.Location, error) { return store.locationFor(p) })
		args := slices.Concat(shared, []string{"--role", role, "--listen", node.Address})
		node.runAs(s.self, args...).env = slices.Concat(secrets, urls)
		node.ping = func(ctx context.Context) error { return getOK(ctx, node.Address, "/health") }
		node.startTimeout += preloadTimeoutFactor * s.preloadTime()
		return node, err
	}
	if s.Worker, err = newRole(s.Member(workerPart), "worker"); err != nil {
		return err
	}
	describe := slices.Concat(shared, []string{
		"--role", "describe", "--out", s.dir, "--users", fmt.Sprint(scenario.Crowd.Users),
		"--worker-url", "http://" + s.Worker.Address,
	})
	for _, p := range s.members {
		if p.Is != part.Server {
			continue
		}
		node, err := newRole(p, "api")
		if err != nil {
			return err
		}
		s.Servers, describe = append(s.Servers, node), append(describe, "--api-url", "http://"+node.Address)
	}
	if gateway := s.Member(gatewayPart); gateway != nil {
		if err := gateway.startProgram(ctx); err != nil {
			return err
		}
		describe = append(describe, "--gateway-url", "http://"+s.Gateway.Address)
	}
	s.TargetFile = filepath.Join(s.dir, "target.yaml")

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.startRoles(ctx) })
	group.Go(func() error {
		// The audit connects directly, which needs no proxy and cannot fail.
		direct, _ := s.storeURLs(func(store *Part) (part.Location, error) { return store.location, nil })
		command := exec.CommandContext(ctx, s.self, describe...)
		command.Env = slices.Concat(os.Environ(), secrets, direct)
		if output, err := command.CombinedOutput(); err != nil {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("cannot write the server's target file: %w: %s", err, output))
		}
		return nil
	})
	return group.Wait()
}

func stockFlag(sale scenarios.Sale) string {
	if sale.Items == nil {
		return fmt.Sprint("--stock=", sale.Stock)
	}
	var pairs []string
	for _, id := range sale.ItemIDs() {
		pairs = append(pairs, fmt.Sprint(id, "=", (*sale.Items)[id]))
	}
	return "--items=" + strings.Join(pairs, ",")
}

func (s *Stack) startRoles(ctx context.Context) error {
	if err := startAll(ctx, append(slices.Clone(s.Servers), s.Worker)); err != nil {
		return err
	}
	for _, node := range s.Servers {
		ready := func(ctx context.Context) error { return getOK(ctx, node.Address, "/ready") }
		if err := Await(ctx, node.Name+" to be ready", ready); err != nil {
			return err
		}
	}
	return nil
}

// storeURLs are the variables that tell the server of its stores. They hold passwords, so they are not flags.
func (s *Stack) storeURLs(reach func(*Part) (part.Location, error)) (env []string, _ error) {
	for variable, name := range map[string]string{"REDIS": redisPart, "QUEUE": queuePart, "DB": ledgerPart} {
		store := s.Member(name)
		at, err := reach(store)
		if err != nil {
			return nil, err
		}
		url := store.URL(at)
		switch store.Is {
		case part.SQLite:
			url = "sqlite:" + s.LedgerPath()
		case part.Kafka:
			url += "?session_timeout=" + kafkaSession.String()
		}
		env = append(env, "SECKILL_"+variable+"_URL="+url)
	}
	return env, nil
}
