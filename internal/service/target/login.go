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
	l := &loggingIn{t, runID, chosen, connections, timeout, done, map[request.Slot][]string{}}
	for _, slot := range t.loginSlots() {
		l.captured[slot] = make([]string, t.Users.Roster.Count*t.File.Sessions)
	}
	logInAll := l.logInAll
	if t.LoginCheck != nil {
		logInAll = l.logInOrResume
	}
	if err := logInAll(ctx); err != nil {
		return err
	}
	return t.Users.KeepLogins(l.captured)
}

// loggingIn is one call of LogIn.
type loggingIn struct {
	*Target
	runID       string
	chosen      func(buyer int) bool
	connections int
	timeout     time.Duration
	done        *atomic.Int64
	captured    map[request.Slot][]string // and then by session
}

func (l *loggingIn) logInAll(ctx context.Context) error {
	return l.forEach(ctx, func(ctx context.Context, conn *transport.Conn, vars *Vars, session int) error {
		err := l.logIn(ctx, conn, vars, session)
		if err == nil {
			l.finish(vars, session)
		}
		return err
	})
}

// forEach visits the sessions of the chosen buyers, until a visit fails. It visits several buyers at once, but one
// buyer's sessions in turn, since a second login code would replace the first.
func (l *loggingIn) forEach(
	ctx context.Context, visit func(ctx context.Context, conn *transport.Conn, vars *Vars, session int) error,
) error {
	var next atomic.Int64
	count := l.Users.Roster.Count
	group, ctx := errgroup.WithContext(ctx)
	for n := range l.connections {
		group.Go(func() error {
			conn, vars := l.Pool.NewConn(n), l.NewVars(l.runID+"-login")
			defer conn.Close()
			for buyer := int(next.Add(1) - 1); buyer < count && ctx.Err() == nil; buyer = int(next.Add(1) - 1) {
				if !l.chosen(buyer) {
					continue
				}
				for session := buyer * l.File.Sessions; session < (buyer+1)*l.File.Sessions; session++ {
					vars.Set(buyer, 1, int64(session))
					if err := visit(ctx, conn, vars, session); err != nil {
						return err
					}
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (l *loggingIn) logIn(ctx context.Context, conn *transport.Conn, vars *Vars, session int) error {
	if err := l.LogInOne(ctx, conn, vars, l.timeout, func(Exchange) {}); err != nil {
		return fmt.Errorf("buyer %s cannot log in: %w", l.Users.Roster.Name(session/l.File.Sessions), err)
	}
	return nil
}

func (l *loggingIn) finish(vars *Vars, session int) {
	for slot, values := range l.captured {
		values[session] = vars.Get(slot)
	}
	if (session+1)%l.File.Sessions == 0 {
		l.done.Add(1)
	}
}

// LogInOne takes the buyer in vars through the login steps, and shows each to observe.
func (t *Target) LogInOne(
	ctx context.Context, conn *transport.Conn, vars *Vars, timeout time.Duration, observe func(Exchange),
) error {
	for _, step := range t.Login {
		exchange, err := step.Do(ctx, conn, vars, timeout)
		if t.learnLogin(vars); err != nil {
			return err
		}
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
