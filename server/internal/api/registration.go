package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"seckillctl/internal/platform/wait"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
)

// registrationGrace lets the last registrations commit, and allows for clocks that differ, before the list is read.
const registrationGrace = 500 * time.Millisecond

func (in *Instance) needsRegistration(s *servedSale) bool {
	return in.Settings.Guards.Registration > 0 && !s.Opens.IsZero()
}

func (in *Instance) registerBy(s *servedSale) time.Time {
	return s.Opens.Add(-in.Settings.Guards.Registration.Std())
}

func (in *Instance) register(c call) {
	deadline := in.registerBy(c.sale)
	if !in.needsRegistration(c.sale) || time.Now().After(deadline) {
		send(c.http, http.StatusForbidden, reply{
			Outcome: sale.Closed.String(), Detail: "this sale does not accept registrations now",
		})
		return
	}
	if !in.admit(c) {
		return
	}
	err := in.ledgerPool.Do(func() error { return in.Ledger.Register(c.ctx, c.sale.ID, c.buyer) })
	if err == nil && time.Since(deadline) > registrationGrace/2 {
		err = errors.New("the registration may have been stored too late")
	}
	if err != nil {
		fail(c.http, err)
		return
	}
	send(c.http, http.StatusOK, map[string]bool{"registered": true})
}

// readRegistrations loads the registered buyers once registration has closed, so that a buy needs no ledger query.
func (in *Instance) readRegistrations(ctx context.Context, s *servedSale) {
	if !wait.Sleep(ctx, time.Until(in.registerBy(s).Add(registrationGrace))) {
		return
	}
	_ = retry.UntilSuccess(ctx, "reading the registrations", func() error {
		buyers, err := in.Ledger.Registered(ctx, s.ID)
		if err != nil {
			return err
		}
		registered := make(map[string]bool, len(buyers))
		for _, buyer := range buyers {
			registered[buyer] = true
		}
		s.registered.Store(&registered)
		return nil
	})
}

func (in *Instance) checkRegistration(c call) bool {
	if !in.needsRegistration(c.sale) {
		return true
	}
	switch registered := c.sale.registered.Load(); {
	case time.Now().Before(c.sale.Opens):
		refuse(c.http, sale.Closed)
	case registered == nil:
		refuse(c.http, sale.Unavailable)
	case !(*registered)[c.buyer]:
		reject(c.http, http.StatusForbidden, "this buyer did not register")
	default:
		return true
	}
	return false
}
