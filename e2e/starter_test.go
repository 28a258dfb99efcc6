package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// racyShop answers the starter target file. It checks the stock and the buyer, and its write shows only a window later.
// The window is kept by timestamps, because a sleep would last longer than it says. With a window of 0 it is sound.
type racyShop struct {
	stock                    int
	stockWindow, buyerWindow time.Duration
	forgetsAfter             time.Duration // a buyer, unless it is 0

	mu     sync.Mutex
	checks []time.Time // of every buy
	sold   []time.Time
	bought map[int]time.Time
}

func (s *racyShop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var buy struct {
		User int `json:"user_id"`
	}
	if err := json.NewDecoder(r.Body).Decode(&buy); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	fmt.Fprint(w, s.sell(buy.User))
}

func (s *racyShop) sell(user int) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.checks = append(s.checks, now)
	if at, repeat := s.bought[user]; repeat && now.Sub(at) >= s.buyerWindow &&
		(s.forgetsAfter == 0 || now.Sub(at) < s.forgetsAfter) {
		return `{"code": 1, "message": "already bought"}`
	}
	if len(s.sold) >= s.stock && now.Sub(s.sold[s.stock-1]) >= s.stockWindow {
		return `{"code": 2, "message": "sold out"}`
	}
	s.sold, s.bought[user] = append(s.sold, now), now
	return fmt.Sprintf(`{"code": 0, "data": {"order_id": %d}}`, len(s.sold))
}

// starterFor has a user write the starter files, and change nothing but the url.
func starterFor(t *testing.T, shop *racyShop) (u *user, command []string) {
	shop.bought = map[int]time.Time{}
	server := httptest.NewServer(shop)
	t.Cleanup(server.Close)
	u = newUser(t)
	u.run(exitPass, "init")
	u.write("target.yaml", strings.Replace(u.read("target.yaml"), "http://127.0.0.1:8080", server.URL, 1))
	return u, []string{"run", "scenario.yaml", "--target", "target.yaml", "--stock", fmt.Sprint(shop.stock)}
}

// It runs alone, since a shop that other tests keep off the CPU handles the burst's requests one after another.
func TestTheStarterScenarioCatchesARaceForTheLastUnits(t *testing.T) {
	u, command := starterFor(t, &racyShop{stock: 700, stockWindow: time.Millisecond})
	u.run(exitFail, command...)
	u.wantInvariant("no-oversell", "violated")
}

func TestTheStarterScenarioCatchesARaceBetweenTwoClicks(t *testing.T) {
	t.Parallel()
	u, command := starterFor(t, &racyShop{stock: 100, buyerWindow: time.Millisecond})
	u.run(exitFail, command...)
	u.wantInvariant("one-order-per-user", "violated")
}

func TestTheStarterScenarioCatchesALimitThatExpires(t *testing.T) {
	t.Parallel()
	u, command := starterFor(t, &racyShop{stock: 10, forgetsAfter: time.Second})
	u.run(exitFail, command...)
	u.wantInvariant("one-order-per-user", "violated")
}

func TestASoundShopPassesTheStarterScenario(t *testing.T) {
	t.Parallel()
	for _, stock := range []int{1, 100} {
		u, command := starterFor(t, &racyShop{stock: stock})
		if u.run(exitPass, command...); u.report().Orders.Won != int64(stock) {
			t.Errorf("%d of %d units were won", u.report().Orders.Won, stock)
		}
	}
}
