package target

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load/transport"
)

// Exchange is one request of a step and its reply, made off the clock.
type Exchange struct {
	Step    *Step
	Request []byte
	Reading
}

// Do sends the step's request once. The reply is left in conn.
func (s *Step) Do(ctx context.Context, conn *transport.Conn, vars *Vars, timeout time.Duration) (Exchange, error) {
	if name := s.Missing(vars); name != "" {
		return Exchange{}, fmt.Errorf("%s was not sent, because {{%s}} has no value", s.Key, name)
	}
	if err := conn.Open(ctx, time.Now(), timeout); err != nil {
		return Exchange{}, fmt.Errorf("%s could not connect: %w", s.Key, err)
	}
	defer context.AfterFunc(ctx, conn.Abort)()
	request := s.Render(vars, conn.Host())
	if _, err := conn.Exchange(request, time.Now().Add(timeout)); err != nil {
		return Exchange{}, fmt.Errorf("%s got no reply: %s", s.Key, vars.target.Secrets.explain(err, vars))
	}
	return Exchange{s, request, s.Read(&conn.Reply, vars)}, nil
}

// LogIn takes the chosen buyers through the login steps, on some connections at once, and keeps what the steps capture.
// done counts the buyers who are through.
func (t *Target) LogIn(ctx context.Context, runID string, chosen func(buyer int) bool, connections int, timeout time.Duration, done *atomic.Int64) error {
	if len(t.Login) == 0 {
		return nil
	}
	count, captured := t.Users.Roster.Count, map[int][]string{}
	for _, step := range t.Login {
		for _, capture := range step.captures {
			captured[capture.slot] = make([]string, count)
		}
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
					values[buyer] = string(vars.values[slot])
				}
				done.Add(1)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for slot, values := range captured {
		t.Users.set(slot, values)
	}
	if names := captured[slotUser]; names != nil {
		t.Users.Roster = history.Roster{Count: count, Names: names}
		return RequireDistinct(names)
	}
	return nil
}

// RequireDistinct checks the user ids that logins gave. A buyer who has not logged in has "".
func RequireDistinct(names []string) error {
	known := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	slices.Sort(known)
	if count := len(known); len(slices.Compact(known)) < count {
		return errors.New("login gave two buyers the same user id; give each buyer an account of their own")
	}
	return nil
}

// LogInOne takes the buyer in vars through the login steps, and shows each to observe.
func (t *Target) LogInOne(ctx context.Context, conn *transport.Conn, vars *Vars, timeout time.Duration, observe func(Exchange)) error {
	for _, step := range t.Login {
		exchange, err := step.Do(ctx, conn, vars, timeout)
		if err != nil {
			return err
		}
		for _, capture := range step.captures {
			if capture.slot != slotUser {
				t.Secrets.Add(string(vars.values[capture.slot]))
			}
		}
		observe(exchange)
		if exchange.Outcome != history.Won {
			said := t.Secrets.printable(t.Secrets.Excerpt(conn.Reply.Body(), vars))
			return fmt.Errorf("%s %s: %s", step.Key, exchange.Failure(conn.Reply.StatusCode()), HideTokens(said))
		}
	}
	return nil
}

var tokenLike = regexp.MustCompile(`[A-Za-z0-9_+/=.%-]*[0-9][A-Za-z0-9_+/=.%-]*|[A-Za-z_+/=-]{16,}`)

// HideTokens is for the reply to a login, which may hold a token that no capture has made known.
func HideTokens(text string) string {
	const shortestToken = 8
	return tokenLike.ReplaceAllStringFunc(text, func(word string) string {
		if len(word) < shortestToken {
			return word
		}
		return mask
	})
}
