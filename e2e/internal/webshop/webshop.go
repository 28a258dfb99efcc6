// Package webshop is a shop as a web framework would make it: with a session cookie, a CSRF token, a checkout of four
// steps, and redirects for answers. Buyers log in with a code that it keeps only in Redis.
package webshop

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// SigningKey is what a buy is signed with.
const SigningKey = "a-key-of-the-test-shop"

// Flaw is a way to break the shop.
type Flaw string

// The flaws.
const (
	ChecksEarly Flaw = "checks the stock only when the buyer confirms"
	// LimitsEachSession has the effect of a race between two clicks that only the session's lock prevents.
	LimitsEachSession Flaw = "allows one order for each session, and not for each buyer"
	LosesOrder        Flaw = "redirects to the second order without storing it"
)

// Options describe a shop.
type Options struct {
	Stock int
	Flaw  Flaw
	Redis *redis.Client

	// Together is how many buyers confirm before any of them gets the reply, so that a race needs no luck.
	Together int
	// SoldOutTo replaces the address that a buyer is sent to when nothing is left.
	SoldOutTo string
}

// Shop is a running shop.
type Shop struct {
	Options
	URL string

	gathered chan struct{}

	mu                     sync.Mutex
	sessions               map[string]*session
	orders                 []order
	left, placed, confirms int
	logins                 int
	secrets                []string
}

type session struct {
	user, csrf string
	bought     bool
}

type order struct {
	ID   int    `json:"order_id"`
	User string `json:"user_id"`
}

// Start serves a shop on loopback until the test ends.
func Start(t *testing.T, options Options) *Shop {
	s := &Shop{Options: options, gathered: make(chan struct{}), sessions: map[string]*session{}, left: options.Stock}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /code", s.sendCode)
	mux.HandleFunc("POST /login", s.logIn)
	for pattern, page := range map[string]page{
		"GET /me": s.me, "POST /cart": s.addToCart, "GET /cart": s.cart, "POST /checkout/address": s.address,
		"POST /checkout/place": s.place, "GET /orders/{id}": s.thanks,
	} {
		mux.Handle(pattern, s.forBuyers(page))
	}
	mux.HandleFunc("POST /checkout/confirm", func(w http.ResponseWriter, r *http.Request) {
		s.forBuyers(s.confirm)(w, r)
		s.gather(r)
	})
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Please log in") })
	mux.Handle("GET /loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("GET /admin", s.admin)
	mux.HandleFunc("POST /admin", s.reset)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Logins is how many there have been.
func (s *Shop) Logins() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logins
}

// Secrets lists every code, cookie and signature that the shop has made or accepted.
func (s *Shop) Secrets() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.secrets)
}

// ForgetSessions logs everyone out.
func (s *Shop) ForgetSessions() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.sessions)
}

func (s *Shop) newSecret(suffix string) string {
	secret := rand.Text() + suffix
	s.secrets = append(s.secrets, secret[:len(secret)-len(suffix)])
	return secret
}

func (s *Shop) sendCode(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	code := s.newSecret("")
	s.mu.Unlock()
	if err := s.Redis.Set(r.Context(), "login:code:"+r.FormValue("phone"), code, time.Hour).Err(); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func (s *Shop) logIn(w http.ResponseWriter, r *http.Request) {
	user := r.FormValue("phone")
	if code, err := s.Redis.GetDel(r.Context(), "login:code:"+user).Result(); err != nil || code != r.FormValue("code") {
		http.Error(w, "wrong code", http.StatusForbidden)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id, buyer := s.newSecret(""), &session{user: user, csrf: s.newSecret("+/=")}
	s.sessions[id], s.logins = buyer, s.logins+1
	http.SetCookie(w, &http.Cookie{Name: "sid", Value: id, Path: "/", Secure: true, HttpOnly: true})
	http.SetCookie(w, &http.Cookie{Name: "XSRF-TOKEN", Value: url.QueryEscape(buyer.csrf), Path: "/"})
	http.Redirect(w, r, "/me", http.StatusSeeOther)
}

// page is served under the shop's lock.
type page func(w http.ResponseWriter, r *http.Request, buyer *session)

func (s *Shop) forBuyers(serve page) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if buyer := s.sessions[cookie(r, "sid")]; buyer != nil {
			serve(w, r, buyer)
		} else {
			http.Redirect(w, r, "/login", http.StatusFound)
		}
	}
}

func cookie(r *http.Request, name string) string {
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

func (s *Shop) me(w http.ResponseWriter, _ *http.Request, buyer *session) {
	fmt.Fprintf(w, `{"id": %q}`, buyer.user)
}

func (s *Shop) addToCart(w http.ResponseWriter, r *http.Request, _ *session) {
	http.SetCookie(w, &http.Cookie{Name: "cart", Value: s.newSecret(""), Path: "/checkout"})
	http.Redirect(w, r, "/cart", http.StatusFound)
}

func (s *Shop) cart(w http.ResponseWriter, r *http.Request, _ *session) {
	if cookie(r, "cart") != "" {
		http.Error(w, "a cookie left its path", http.StatusBadRequest)
		return
	}
	fmt.Fprint(w, "Your cart")
}

// address echoes the cookies, as the error page of a framework does.
func (s *Shop) address(w http.ResponseWriter, r *http.Request, buyer *session) {
	if cookie(r, "cart") == "" || r.FormValue("street") == "" {
		http.Error(w, "bad: "+buyer.csrf+" "+r.Header.Get("Cookie"), http.StatusBadRequest)
	}
}

func (s *Shop) confirm(w http.ResponseWriter, r *http.Request, _ *session) {
	if s.Flaw == ChecksEarly && s.left <= 0 {
		http.Redirect(w, r, "/cart", http.StatusFound)
	}
}

// gather holds a reply back, since net/http sends a short one only when its handler returns.
func (s *Shop) gather(r *http.Request) {
	s.mu.Lock()
	if s.confirms++; s.confirms == max(s.Together, 1) {
		close(s.gathered)
	}
	s.mu.Unlock()
	select {
	case <-s.gathered:
	case <-r.Context().Done():
	}
}

func (s *Shop) place(w http.ResponseWriter, r *http.Request, buyer *session) {
	stamp, _ := strconv.ParseInt(r.FormValue("stamp"), 10, 64)
	mac := hmac.New(sha256.New, []byte(SigningKey))
	fmt.Fprintf(mac, "%s:%d", buyer.user, stamp)
	signature := hex.EncodeToString(mac.Sum(nil))
	s.secrets = append(s.secrets, signature)
	switch {
	case r.Header.Get("X-Xsrf-Token") != buyer.csrf || r.Header.Get("X-Sign") != signature ||
		time.Since(time.UnixMilli(stamp)).Abs() > time.Hour || cookie(r, "cart") == "":
		http.Error(w, "forged: "+r.Header.Get("X-Sign"), http.StatusForbidden)
	case slices.ContainsFunc(s.orders, func(o order) bool { return o.User == buyer.user }) &&
		(s.Flaw != LimitsEachSession || buyer.bought):
		http.Error(w, "one for each buyer", http.StatusConflict)
	case s.Flaw != ChecksEarly && s.left <= 0:
		http.Redirect(w, r, cmp.Or(s.SoldOutTo, "/cart"), http.StatusFound)
	default:
		s.placed, buyer.bought = s.placed+1, true
		made := order{80 + s.placed, buyer.user}
		if s.Flaw != LosesOrder || s.placed != 2 {
			s.orders, s.left = append(s.orders, made), s.left-1
		}
		http.Redirect(w, r, fmt.Sprint("/orders/", made.ID), http.StatusFound)
	}
}

func (s *Shop) thanks(w http.ResponseWriter, r *http.Request, _ *session) {
	fmt.Fprint(w, "Thank you for order ", r.PathValue("id"))
}

func (s *Shop) admin(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = json.NewEncoder(w).Encode(map[string]any{"left": max(s.left, 0), "orders": append([]order{}, s.orders...)})
}

func (s *Shop) reset(_ http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.left, _ = strconv.Atoi(r.FormValue("stock"))
	s.orders, s.placed = nil, 0
}
