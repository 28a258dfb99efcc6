package target

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/browser"
	"seckillctl/internal/service/request"
	"seckillctl/internal/service/secrets"
)

// LogIn takes the chosen buyers through the login steps, on several connections at once, and keeps what the steps
// capture. done counts the buyers who are through.
func (t *Target) LogIn(
	ctx context.Context, runID string, chosen func(buyer int) bool, connections int, timeout time.Duration,
	done *atomic.Int64,
) error {
	if len(t.Login) == 0 {
		return nil
	}
	count, captured := t.Users.Roster.Count, map[request.Slot][]string{}
	for _, slot := range t.loginSlots() {
		captured[slot] = make([]string, count)
	}
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for n := range connections {
		group.Go(func() error {
			conn, vars := t.Pool.NewConn(n), t.NewVars(runID+"-login")
			defer conn.Close()
			for buyer := int(next.Add(1) - 1); buyer < count && ctx.Err() == nil; buyer = int(next.Add(1) - 1) {
				if !chosen(buyer) {
					continue
				}
				vars.Set(buyer, 1, int64(buyer))
				if err := t.LogInOne(ctx, conn, vars, timeout, func(Exchange) {}); err != nil {
					return fmt.Errorf("buyer %s cannot log in: %w", t.Users.Roster.Name(buyer), err)
				}
				for slot, values := range captured {
					values[buyer] = vars.Get(slot)
				}
				done.Add(1)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return t.Users.KeepLogins(captured)
}

// LogInOne takes the buyer in vars through the login steps, and shows each to observe.
func (t *Target) LogInOne(
	ctx context.Context, conn *transport.Conn, vars *Vars, timeout time.Duration, observe func(Exchange),
) error {
	for _, step := range t.Login {
		exchange, err := step.Do(ctx, conn, vars, timeout)
		if err != nil {
			return err
		}
		t.learnLogin(vars)
		observe(exchange)
		if exchange.Outcome != history.Won {
			said := secrets.HideTokens(t.Secrets.Printable(vars.Excerpt(conn.Reply.Body())))
			return fmt.Errorf("%s %s: %s", step.Key, exchange.Failure(conn.Reply.StatusCode()), said)
		}
	}
	return nil
}

// loginSlots lists the variables that the login steps capture or compute.
func (t *Target) loginSlots() (slots []request.Slot) {
	for _, step := range t.Login {
		for _, value := range step.Compute {
			slots = append(slots, value.Slot)
		}
		for _, capture := range step.Reply.Captures {
			slots = append(slots, capture.Slot)
		}
	}
	return slots
}

// learnLogin masks what a buyer's login has given so far, wherever it appears in this run.
func (t *Target) learnLogin(vars *Vars) {
	for _, slot := range t.loginSlots() {
		if slot != request.SlotUser {
			t.Secrets.Add(vars.Get(slot))
		}
	}
	t.learnCookies(vars.Tab.Jar)
}

// learnCookies leaves out a short value such as a language or an id, which would be masked in every log.
func (t *Target) learnCookies(jar *browser.Jar) {
	for _, cookie := range jar.All() {
		if len(cookie.Value) >= secrets.ShortestToken || secrets.IsSecretName(cookie.Name) {
			for _, spelling := range browser.Spellings(cookie.Value) {
				t.Secrets.Add(spelling)
			}
		}
	}
}

// LacksUserIDs reports that neither the users file nor a login says who the buyers are. Call it after UseUsers.
func (t *Target) LacksUserIDs() bool {
	return t.Users.Roster.Anonymous &&
		!slices.ContainsFunc(t.Login, func(step *Step) bool { return step.Reply.Fills(request.SlotUser) })
}
