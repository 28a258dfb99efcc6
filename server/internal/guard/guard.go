// Package guard refuses requests before they reach the stock, with bans, risk rules, rate limits and one-time links.
package guard

import (
	"bytes"
	"context"
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/wait"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/limit"
)

// Caller is who sent a request. A Gate keeps none of the byte slices.
type Caller struct {
	Buyer         string
	Peer          netip.Addr
	ForwardedFor  [][]byte // every X-Forwarded-For line, in order
	Agent, Device []byte
}

// Gate is safe for concurrent use.
type Gate struct {
	config          settings.Guards
	bans            atomic.Pointer[map[string]bool]
	proxies, denied networks
	agents          [][]byte // in lower case
	devices         *devices
	links           *links

	perBuyer, perAddress, overall limit.Limiter
}

// New makes the gate of a validated config. All instances need the same secret.
func New(config settings.Guards, client redis.UniversalClient, secret string) *Gate {
	g := &Gate{
		config: config, proxies: newNetworks(config.TrustedProxies), denied: newNetworks(config.DenyAddresses),
		devices:    newDevices(config.AccountsPerDevice, config.Remember, client),
		links:      newLinks(secret, config.LinkLasts.Std(), client),
		perBuyer:   limit.New(buyerLimit.Rule, config.PerBuyer, config.Remember, client),
		perAddress: limit.New(addressLimit.Rule, config.PerAddress, config.Remember, client),
		overall:    limit.New(overallLimit.Rule, config.Overall, 1, client),
	}
	for _, agent := range config.DenyAgents {
		g.agents = append(g.agents, bytes.ToLower([]byte(agent)))
	}
	g.SetBans(nil)
	return g
}

// SetBans replaces the list of banned buyers.
func (g *Gate) SetBans(buyers []string) {
	bans := make(map[string]bool, len(buyers))
	for _, buyer := range buyers {
		bans[buyer] = true
	}
	g.bans.Store(&bans)
}

// Admit returns nil to let a caller buy. It sleeps while the caller queues in a leaky bucket.
func (g *Gate) Admit(ctx context.Context, c Caller) *Refusal {
	if !g.config.Enabled {
		return nil
	}
	address := clientAddress(c, g.proxies)
	switch {
	case (*g.bans.Load())[c.Buyer]:
		return banned.refuse()
	case g.denied.contain(address):
		return deniedAddress.refuse()
	case g.deniesAgent(c.Agent):
		return deniedAgent.refuse()
	}
	device, status := g.devices.lookUp(c.Device, c.Buyer)
	switch {
	case status == overLimit:
		return tooManyAccounts.refuse()
	case !pass(ctx, g.perBuyer, c.Buyer):
		return buyerLimit.refuse()
	// This comes after the buyer's limit. Otherwise one account could fill Redis with fake devices at any rate.
	case status == unseen && !g.devices.addAccount(ctx, device, c.Buyer):
		return tooManyAccounts.refuse()
	case g.config.PerAddress.Rate > 0 && !pass(ctx, g.perAddress, addressKey(address)):
		return addressLimit.refuse()
	case !pass(ctx, g.overall, "all"):
		return overallLimit.refuse()
	}
	return nil
}

func (g *Gate) deniesAgent(agent []byte) bool {
	if len(g.agents) == 0 {
		return false
	}
	agent = bytes.ToLower(agent)
	return slices.ContainsFunc(g.agents, func(part []byte) bool { return bytes.Contains(agent, part) })
}

func pass(ctx context.Context, limiter limit.Limiter, key string) bool {
	delay, ok := limiter.Take(ctx, key)
	if delay == 0 {
		return ok
	}
	return wait.Sleep(ctx, delay)
}
