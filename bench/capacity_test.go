//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"seckillctl/reports"
)

// oneAtATime serves buys in turn, at an exact rate, and lets the rest wait. Its first buy wins.
type oneAtATime struct {
	perSecond int

	mu   sync.Mutex
	free time.Time
	sold bool
}

func (s *oneAtATime) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	if now := time.Now(); s.free.Before(now) {
		s.free = now
	}
	s.free = s.free.Add(time.Second / time.Duration(s.perSecond))
	turn, soldOut := s.free, s.sold
	s.sold = r.URL.Path != "/reset"
	s.mu.Unlock()
	time.Sleep(time.Until(turn))
	if soldOut {
		w.WriteHeader(http.StatusGone)
	}
}

// TestCapacity searches once for each limit, with the default thresholds.
func TestCapacity(t *testing.T) {
	for _, limit := range []int{700, 3300} {
		service := httptest.NewServer(&oneAtATime{perSecond: limit})
		target := filepath.Join(t.TempDir(), "target.yaml")
		write(t, target, fmt.Sprintf(`url: %s
sale: {stock: 1}
setup: curl -s %[1]s/reset
buy: {request: {path: "/buy?user={{user}}"}, outcomes: [{is: won, status: 200}, {is: sold_out, status: 410}]}
`, service.URL))
		output, _ := execute(t, exec.Command("seckillctl", "capacity", "--target", target,
			"--duration", length.String(), "--format", "json", "--out", t.TempDir()), 0)
		service.Close()
		var found reports.Capacity
		if err := json.Unmarshal([]byte(output), &found); err != nil {
			t.Fatal(err)
		}
		fmt.Printf("a limit of %d/s is found as %d/s, %.2f times, in %d steps; bottleneck: %s\n",
			limit, found.QPS, float64(found.QPS)/float64(limit), len(found.Steps), found.Bottleneck)
	}
}
