package stack

import (
	"os"
	"path/filepath"
	"time"

	"github.com/goccy/go-yaml"
)

// What the server is allowed before the load starts, when its sale must be told its opening in advance.
const (
	openingLead     = 2 * time.Second
	perPreloadedRow = 15 * time.Microsecond
	perRegistration = 2 * time.Millisecond
	lateBuyers      = 1000 // who register too

	preloadTimeoutFactor = 10 // times the estimate, before a start is given up
)

func (s *Stack) preloadTime() time.Duration {
	preload := s.options.Scenario.Server.Preload
	return time.Duration(preload.Items+preload.OldOrders) * perPreloadedRow
}

func (s *Stack) registrationTime() time.Duration {
	if s.options.Scenario.Server.Guards.Registration == 0 {
		return 0
	}
	return time.Duration(s.options.Scenario.Crowd.Users+lateBuyers) * perRegistration
}

// writeConfig gives the server the scenario's settings, and what a rehearsal needs besides: a provider to pay at, and
// trust in the generator's word on where each buyer comes from.
func (s *Stack) writeConfig() (path string, err error) {
	scenario := s.options.Scenario
	config := scenario.Server
	config.Orders.Sandbox = config.Orders.PaymentURL == ""
	guards := &config.Guards
	if guards.TrustedProxies == nil && scenario.Crowd.Bots.Clients+guards.PerAddress.Rate+len(guards.DenyAddresses)+len(guards.DenyAgents) > 0 {
		guards.TrustedProxies = []string{loopback}
	}
	text, err := yaml.Marshal(config)
	if err != nil {
		return "", err
	}
	path = filepath.Join(s.dir, "server.yaml")
	return path, os.WriteFile(path, text, 0o600)
}
