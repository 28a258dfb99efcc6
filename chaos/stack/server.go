package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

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
		"serve", "--strategy", scenario.Stack.Strategy, "--stock", fmt.Sprint(scenario.Sale.Stock),
		"--work", scenario.Stack.Work.String(),
		"--pay-within", scenario.Sale.PayWithin.String(), "--config", config,
	}
	routes, err := s.routeFlags()
	if err != nil {
		return err
	}
	// The URLs hold passwords, so they stay off the command lines. The audit connects directly, not through the
	// proxies.
	direct, err := s.urls(func(node *Node) (string, error) { return node.Address, nil })
	if err != nil {
		return err
	}
	linked, err := s.urls(s.route)
	if err != nil {
		return err
	}
	shared = append(shared, routes...)
	times := map[string]time.Duration{"--opens": scenario.Sale.Opens.Std(), "--closes": scenario.Sale.Closes.Std()}
	for flag, offset := range times {
		if offset > 0 && s.LoadStart.IsZero() {
			s.LoadStart = time.Now().Add(openingLead + s.preloadTime() + s.registrationTime())
		}
		if offset > 0 {
			shared = append(shared, flag, s.LoadStart.Add(offset).Format(time.RFC3339Nano))
		}
	}
	newRole := func(name, role string) (*Node, error) {
		node, err := s.newNode(name)
		if err != nil {
			return nil, err
		}
		args := slices.Concat(shared, []string{"--role", role, "--listen", node.Address})
		node.runAs(s.self, args...).env = slices.Concat(secrets, linked)
		node.ping = func(ctx context.Context) error { return getOK(ctx, node.Address, "/health") }
		node.startTimeout += preloadTimeoutFactor * s.preloadTime()
		return node, nil
	}

	if s.Worker, err = newRole("worker", "worker"); err != nil {
		return err
	}
	describe := slices.Concat(shared, []string{
		"--role", "describe", "--out", s.dir, "--users", fmt.Sprint(scenario.Crowd.Users),
		"--worker-url", "http://" + s.Worker.Address,
	})
	for i := range scenario.Stack.Servers {
		node, err := newRole(fmt.Sprintf("server-%d", i+1), "api")
		if err != nil {
			return err
		}
		s.Servers, describe = append(s.Servers, node), append(describe, "--api-url", "http://"+node.Address)
	}
	if err := s.startPart(ctx, named(gateways, scenario.Stack.Gateway)); err != nil {
		return err
	}
	if s.Gateway != nil {
		describe = append(describe, "--gateway-url", "http://"+s.Gateway.Address)
	}
	s.TargetFile = filepath.Join(s.dir, "target.yaml")

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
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
	})
	group.Go(func() error {
		command := exec.CommandContext(ctx, s.self, describe...)
		command.Env = slices.Concat(os.Environ(), secrets, direct)
		if output, err := command.CombinedOutput(); err != nil {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("cannot write the server's target file: %w: %s", err, output))
		}
		return nil
	})
	return group.Wait()
}

func (s *Stack) urls(reach func(*Node) (string, error)) (env []string, err error) {
	var queue, ledger string
	if queue, err = reach(s.Queue); err == nil && s.DB != nil {
		ledger, err = reach(s.DB)
	}
	return []string{
		"SECKILL_REDIS_URL=" + s.Redis.url, "SECKILL_QUEUE_URL=" + s.queueAt(queue),
		"SECKILL_DB_URL=" + s.ledgerAt(ledger),
	}, err
}

func (s *Stack) routeFlags() (flags []string, _ error) {
	for _, node := range s.Redis.Shard {
		address, err := s.route(node)
		if err != nil {
			return nil, err
		}
		if address != node.Address {
			flags = append(flags, "--redis-route", node.Address+"="+address)
		}
	}
	return flags, nil
}

func getOK(ctx context.Context, address, path string) error {
	_, err := get(ctx, address, path)
	return err
}

func get(ctx context.Context, address, path string) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s returned status %d", path, response.StatusCode)
	}
	return response.Header, nil
}
