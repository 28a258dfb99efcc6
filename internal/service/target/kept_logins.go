package target

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/browser"
	"seckillctl/internal/service/logins"
	"seckillctl/internal/service/request"
	"seckillctl/internal/service/secrets"
)

// logInOrResume logs in only the buyers whose kept login no longer works.
func (l *loggingIn) logInOrResume(ctx context.Context) error {
	file := l.File.KeepLogins.File
	// A tenth of its life is left for the logins of the others, and for faults that delay the end.
	kept := file.Read(l.run.latestEnd().Add(file.Lasts / 10))
	working := make([]logins.Login, l.Users.Roster.Count*l.File.Sessions)
	// Every check comes before any login. A service that was reset may give a new buyer an old one's session id.
	err := l.forEach(ctx, func(ctx context.Context, conn *transport.Conn, vars *Vars, session int) error {
		login, found := kept[l.identity(session)]
		if !found {
			return nil
		}
		l.restore(vars, login)
		if l.learnLogin(vars); l.checkLogin(ctx, conn, vars, l.timeout, func(Exchange) {}) == nil {
			working[session] = l.snapshot(vars, login.Made)
		}
		return nil
	})
	if err != nil {
		return err
	}

	var proving atomic.Bool
	proven := false
	err = l.forEach(ctx, func(ctx context.Context, conn *transport.Conn, vars *Vars, session int) error {
		made := working[session].Made
		if l.restore(vars, working[session]); made.IsZero() {
			made = time.Now()
			if err := l.logIn(ctx, conn, vars, session); err != nil {
				return err
			}
		}
		if !proving.Swap(true) { // with the first buyer who gets here, so that a mistake shows before the slow logins
			if err := l.ProveLoginCheck(ctx, conn, vars, l.timeout, func(Exchange) {}); err != nil {
				return err
			}
			proven = true
		}
		working[session] = l.snapshot(vars, made)
		l.finish(vars, session)
		return nil
	})
	if !proven {
		return err
	}
	byIdentity := logins.Logins{} // even after a failure or an interrupt, so that the next run goes on from here
	for session, login := range working {
		if !login.Made.IsZero() {
			byIdentity[l.identity(session)] = login
		}
	}
	return errors.Join(err, file.Add(byIdentity))
}

// identity finds a session among the kept logins.
func (l *loggingIn) identity(session int) string {
	return fmt.Sprint(l.Users.Identity(session/l.File.Sessions), "-", session%l.File.Sessions)
}

// latestEnd is when the last request of a run may be sent, if its buyers are logged in by now.
func (r Run) latestEnd() time.Time {
	start := time.Now()
	if r.LoadStart.After(start) {
		start = r.LoadStart
	}
	return start.Add(r.Scenario.Length() + 2*r.Scenario.Settle.Timeout.Std() + r.Scenario.Sale.PayWithin.Std())
}

func (t *Target) snapshot(vars *Vars, made time.Time) logins.Login {
	login := logins.Login{Made: made, Values: map[string]string{}, Cookies: vars.Tab.Jar.All()}
	for _, slot := range t.loginSlots() {
		login.Values[t.File.Scope.Name(slot)] = vars.Get(slot)
	}
	return login
}

// restore with the zero Login leaves a buyer who has never been there.
func (t *Target) restore(vars *Vars, login logins.Login) {
	for _, slot := range t.loginSlots() {
		if value, kept := login.Values[t.File.Scope.Name(slot)]; kept {
			vars.Put(slot, value)
		}
	}
	vars.Tab.Jar.Replace(login.Cookies)
}

// errRefused is a check that got a reply, and did not succeed.
var errRefused = errors.New("the check")

// checkLogin returns nil if the service takes the buyer in vars to be logged in, and to be that buyer.
func (t *Target) checkLogin(
	ctx context.Context, conn *transport.Conn, vars *Vars, timeout time.Duration, observe func(Exchange),
) error {
	user := vars.Get(request.SlotUser)
	defer vars.Put(request.SlotUser, user)
	exchange, err := t.LoginCheck.Do(ctx, conn, vars, timeout)
	if _, loops := errors.AsType[browser.BadRedirect](err); loops {
		return fmt.Errorf("%w got a redirect that it cannot follow: %w", errRefused, err)
	} else if err != nil {
		return err
	}
	t.learnCookies(vars.Tab.Jar)
	switch observe(exchange); {
	case exchange.Outcome != history.Won:
		return fmt.Errorf("%w %s", errRefused, exchange.Failure(conn.Reply.StatusCode()))
	case vars.Get(request.SlotUser) != user:
		return fmt.Errorf("%w captured another user than the buyer", errRefused)
	}
	return nil
}

// ProveLoginCheck makes sure that the check of keep_logins accepts the buyer in vars, who is logged in, and refuses a
// login that the service never gave. A check that accepts anyone would send the buyers into the sale logged out.
func (t *Target) ProveLoginCheck(
	ctx context.Context, conn *transport.Conn, vars *Vars, timeout time.Duration, observe func(Exchange),
) error {
	where := t.File.KeepLogins.Where + ": keep_logins"
	if err := t.checkLogin(ctx, conn, vars, timeout, observe); err != nil {
		return fmt.Errorf("%s: for a buyer who is logged in, %w; correct its request or its outcomes", where, err)
	}
	stranger := vars.Clone()
	if stranger.Tab.Jar != nil {
		stranger.Tab.Start(&browser.Jar{})
	}
	t.restore(stranger, spoiled(t.snapshot(vars, time.Now())))
	t.learnLogin(stranger) // the real tokens could be worked out from these
	switch err := t.checkLogin(ctx, conn, stranger, timeout, func(Exchange) {}); {
	case err == nil:
		return fmt.Errorf("%s: the check also accepts a buyer who is not logged in, so it could not tell a stale login; "+
			"ask for a page that needs the login, and match only the reply that a buyer gets there", where)
	case !errors.Is(err, errRefused):
		return fmt.Errorf("%s: for a buyer who is not logged in, %w", where, err)
	}
	return nil
}

// spoiled has no cookies, and other tokens of the same shape. It keeps the values that look like ids, so that a public
// page about the buyer is still found.
func spoiled(login logins.Login) logins.Login {
	delete(login.Values, "user")
	isToken := func(name string) bool {
		return secrets.IsSecretName(name) || len(login.Values[name]) >= secrets.ShortestToken
	}
	anyToken := len(login.Cookies) > 0 || slices.ContainsFunc(slices.Collect(maps.Keys(login.Values)), isToken)
	for name, value := range login.Values {
		if isToken(name) || !anyToken {
			login.Values[name] = strings.Map(nextOfItsKind, value)
		}
	}
	return logins.Login{Values: login.Values}
}

func nextOfItsKind(r rune) rune {
	for _, kind := range []string{"01234567890", "abcdefa", "ABCDEFA", "ghijklmnopqrstuvwxyzg", "GHIJKLMNOPQRSTUVWXYZG"} {
		if at := strings.IndexRune(kind, r); at >= 0 {
			return rune(kind[at+1])
		}
	}
	return r
}
