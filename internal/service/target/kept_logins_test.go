package target_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/targetfile"
)

const accounts = 6

// accountService gives each login a token and a cookie, and wants both back.
type accountService struct {
	*testing.T
	url, path string

	mu       sync.Mutex
	sessions map[string]string // the user, by token
	logins   int
}

func newAccountService(t *testing.T) *accountService {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	s := &accountService{T: t, sessions: map[string]string{}, path: t.TempDir() + "/shop.yaml"}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *accountService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := r.Header.Get("X-Token")
	switch user := s.sessions[token]; {
	case r.URL.Path == "/login":
		token = rand.Text()
		s.sessions[token], s.logins = r.FormValue("user"), s.logins+1
		w.Header().Set("Set-Cookie", "sid="+token)
		fmt.Fprintf(w, `{"token": %q}`, token)
	case r.URL.Path == "/public":
	case user != "" && r.Header.Get("Cookie") == "sid="+token:
		fmt.Fprintf(w, `{"id": %q}`, user)
	default:
		http.Redirect(w, r, "/public", http.StatusFound)
	}
}

func (s *accountService) change(edit func(sessions map[string]string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(s.sessions)
}

// load takes pairs of texts to replace. keep_logins is on line 5.
func (s *accountService) load(changes ...string) (*targetfile.File, error) {
	const me = `{path: /me, headers: {x-token: "{{token}}"}}`
	text := fmt.Sprintf(`url: %s
sale: {stock: 5}
cookies: true
login: {request: {path: "/login?user={{user}}", json: {v: 1}}, capture: {token: {json: token}}}
keep_logins: {lasts: 1h, request: %s, capture: {user: {json: id}}, outcomes: {is: ok, status: 200}}
users: {count: %d}
`, s.url, me, accounts) + sample.Buy(me)
	must(s.T, os.WriteFile(s.path, []byte(strings.NewReplacer(changes...).Replace(text)), 0o600))
	return targetfile.Load(s.path, nil)
}

// logIn starts a run, insists that each buyer can then buy as themselves, and returns the number of logins.
func (s *accountService) logIn(changes ...string) (int, error) {
	s.Helper()
	file, err := s.load(changes...)
	must(s.T, err)
	shop := sample.Open(s.T, file)
	must(s.T, sample.ReadUsers(shop, accounts, false))
	s.change(func(map[string]string) { s.logins = 0 })
	if err := shop.LogIn(s.Context(), "run", func(int) bool { return true }, 3, time.Minute, new(atomic.Int64)); err != nil {
		return 0, err
	}
	conn, vars := shop.Pool.NewConn(0), shop.NewVars("run")
	defer conn.Close()
	for buyer := range accounts {
		vars.Set(buyer, 1, 0)
		bought, err := shop.Buy.Do(s.Context(), conn, vars, time.Minute)
		must(s.T, err)
		if got := string(conn.Reply.Body()); got != fmt.Sprintf(`{"id": "%d"}`, buyer+1) ||
			!strings.Contains(shop.Secrets.Mask(string(bought.Request)), "x-token: ***") {
			s.Errorf("buyer %d got %s for\n%s", buyer+1, got, shop.Secrets.Mask(string(bought.Request)))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logins, nil
}

func (s *accountService) wantLogins(when string, want int, changes ...string) {
	s.Helper()
	if got, err := s.logIn(changes...); got != want || err != nil {
		s.Errorf("%s there were %d logins, want %d; %v", when, got, want, err)
	}
}

func TestKeptLoginsAreUsedOnlyWhileTheyWork(t *testing.T) {
	s := newAccountService(t)
	s.wantLogins("at first", accounts)
	s.wantLogins("with lines added above", 0, "url:", "\n\nurl:")
	s.change(func(sessions map[string]string) {
		for token, user := range sessions {
			switch user {
			case "2":
				delete(sessions, token)
			case "3":
				sessions[token] = "4"
			}
		}
	})
	s.wantLogins("with one session gone and one that is another's", 2)
	s.wantLogins("after that", 0)
	s.change(func(sessions map[string]string) { clear(sessions) })
	s.wantLogins("after a reset", accounts)
	s.wantLogins("when they would end too soon", accounts, "lasts: 1h", "lasts: 1ns")
	s.wantLogins("with another login step", accounts, "{v: 1}", "{v: 2}")
	s.wantLogins("at another address", accounts, "{v: 1}", "{v: 2}", "127.0.0.1", "localhost")

	file, err := s.load()
	must(t, err)
	path, err := file.KeepLogins.File.Path()
	must(t, err)
	must(t, os.WriteFile(path, []byte(`{"steps": `), 0o600))
	must(t, os.Chmod(path, 0o644))
	s.wantLogins("with a damaged file", accounts)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
}

func TestACheckThatCannotTellAStaleLoginStopsTheRun(t *testing.T) {
	s := newAccountService(t)
	const check, capture = "1h, request: {path: /me,", "capture: {user: {json: id}}, "
	for _, c := range []struct {
		changes []string
		want    string
	}{
		{[]string{check, "1h, request: {path: /public,", capture, ""}, "also accepts a buyer who is not logged in"},
		{[]string{check, check + " follow: true,", capture, ""}, "also accepts a buyer who is not logged in"},
		{[]string{"is: ok, status: 200", "is: ok, status: 204"}, "for a buyer who is logged in, the check got status 200"},
	} {
		_, err := s.logIn(c.changes...)
		sample.WantRefusal(t, err, "shop.yaml:5: keep_logins: ", c.want)
	}
}

func TestMistakesInKeepLogins(t *testing.T) {
	s := newAccountService(t)
	for _, c := range []struct{ from, to, want string }{
		{"lasts: 1h, ", "", "as in lasts: 30m"},
		{"is: ok", "is: rejected", "{is: ok, status: 200}"},
		{"{user: {json: id}}", "{token: {json: id}}", "only capture user"},
		{"\nlogin:", "\nprepare:", "no login to keep"},
	} {
		_, err := s.load(c.from, c.to)
		sample.WantRefusal(t, err, "shop.yaml:5: keep_logins", c.want)
	}
}
