package stack

import (
	"os"
	"path/filepath"
	"time"

	"github.com/goccy/go-yaml"
)

// Estimates of the time that the server needs before the load starts. A sale with an opening time must be given that
// time in advance.
const (
	openingLead     = 2 * time.Second
	perPreloadedRow = 15 * time.Microsecond
	perRegistration = 2 * time.Millisecond
	lateBuyers      = 1000 // the late buyers register too

	preloadTimeoutFactor = 10 // a start may take this many times the estimate
)

func (s *Stack) preloadTime() time.Duration {
	preload := s.options.Scenario.Server.Preload
	return time.Duration(preload.Items+preload.OldOrders) * perPreloadedRow
}

func (s *Stack) registrationTime() time.Duration {
	if s.options.Scenario.Server.Guards.Registration == 0 {
		return 0
	}
	const busyMachine = 3 * time.Second
	return busyMachine + time.Duration(s.options.Scenario.Crowd.Users+lateBuyers)*perRegistration
}

// writeConfig writes the scenario's server settings, with two additions that a rehearsal needs: a payment provider, and
// trust in the client addresses that the generator sends.
func (s *Stack) writeConfig() (path string, err error) {
	scenario := s.options.Scenario
	config := scenario.Server
	config.Orders.Sandbox = config.Orders.PaymentURL == ""
	guards := &config.Guards
	if guards.TrustedProxies == nil &&
		scenario.Crowd.Bots.Clients+guards.PerAddress.Rate+len(guards.DenyAddresses)+len(guards.DenyAgents) > 0 {
		guards.TrustedProxies = []string{loopback}
	}
	text, err := yaml.Marshal(config)
	if err != nil {
		return "", err
	}
	path = filepath.Join(s.dir, "server.yaml")
	return path, os.WriteFile(path, text, 0o600)
}
