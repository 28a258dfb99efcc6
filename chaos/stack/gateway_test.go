package stack

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/part"
	"seckillctl/internal/service/secrets"
	"seckillctl/scenarios"
)

// instances stand for the API, and count what reaches them by path and token.
type instances struct {
	servers []*httptest.Server
	mu      sync.Mutex
	seen    map[string]int
}

func (i *instances) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	buyer := r.Header.Get("Authorization")
	i.mu.Lock()
	i.seen[r.URL.Path+" "+buyer]++
	i.mu.Unlock()
	if buyer == "unanswered" {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Cache-Control", "public, max-age=300")
}

func (i *instances) count(path, buyer string) int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.seen[path+" "+buyer]
}

type discard struct{ io.Writer }

func (discard) Close() error { return nil }

// bareStack has no nodes yet, and no janitor.
func bareStack(t *testing.T) *Stack {
	dir := t.TempDir()
	s := &Stack{
		isReference: true, running: t.Context(), dir: dir, Parts: map[string]string{}, janitor: &janitor{input: discard{io.Discard}},
		options: Options{
			Scenario: scenarios.Default(), LogDir: dir, OnCrash: func(err error) { t.Error(err) },
			Printable: new(secrets.Set).Printable,
		},
	}
	t.Cleanup(func() {
		for _, node := range s.Nodes() {
			node.Kill()
		}
		s.ports.release()
	})
	return s
}

func startPart(t *testing.T, s *Stack, name string, is part.Type) error {
	p := newPart(s, part.Spec{Name: name, Is: is, Start: part.Standalone})
	s.members = append(s.members, p)
	t.Cleanup(p.close)
	return p.startProgram(t.Context())
}

// behindNginx returns a function that sends one request through the gateway, and gives its status.
func behindNginx(t *testing.T) (*instances, func(method, path, buyer string) int) {
	testenv.Program(t, "nginx", "nginx-light")
	s, api := bareStack(t), &instances{seen: map[string]int{}}
	for range 2 {
		server := httptest.NewServer(api)
		t.Cleanup(server.Close)
		api.servers, s.Servers = append(api.servers, server), append(s.Servers, &Node{
			Address: server.Listener.Addr().String(),
		})
	}
	if err := startPart(t, s, gatewayPart, part.Nginx); err != nil {
		t.Fatal(err)
	}
	return api, func(method, path, buyer string) int {
		request := httptest.NewRequestWithContext(t.Context(), method, "http://"+s.Gateway.Address+path,
			strings.NewReader(""))
		request.RequestURI = ""
		request.Header.Set("Authorization", buyer)
		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode
	}
}

const buyPath = "/sales/1/buy"

func TestNginxNeverResendsAPurchase(t *testing.T) {
	for name, earlier := range map[string]int{"on a new connection": 0, "on a kept connection": 4} {
		t.Run(name, func(t *testing.T) {
			api, send := behindNginx(t)
			for range earlier {
				send(http.MethodPost, buyPath, "ann")
			}
			if status := send(http.MethodPost, buyPath, "unanswered"); status != http.StatusBadGateway ||
				api.count(buyPath, "unanswered") != 1 {
				t.Errorf("got %d after %d tries", status, api.count(buyPath, "unanswered"))
			}
		})
	}
}

func TestNginxSkipsADeadInstance(t *testing.T) {
	api, send := behindNginx(t)
	api.servers[0].Close()
	for _, buyer := range []string{"ann", "bob", "cy", "di"} {
		if status := send(http.MethodPost, buyPath, buyer); status != http.StatusOK || api.count(buyPath, buyer) != 1 {
			t.Errorf("%s got %d after %d tries", buyer, status, api.count(buyPath, buyer))
		}
	}
}

func TestNginxLimitsOneBuyerAndNoOther(t *testing.T) {
	api, send := behindNginx(t)
	const most = 1000
	passed := 0
	for passed < most && send(http.MethodPost, buyPath, "bot") == http.StatusOK {
		passed++
	}
	if passed <= 20 || passed == most || api.count(buyPath, "bot") != passed ||
		send(http.MethodPost, buyPath, "ann") != http.StatusOK {
		t.Errorf("%d passed, and %d arrived", passed, api.count(buyPath, "bot"))
	}
}

func TestNginxCachesOnlyThePage(t *testing.T) {
	api, send := behindNginx(t)
	for path, want := range map[string]int{"/sales/1/page": 1, "/sales/2/page": 1, "/sales/1/status": 3} {
		for range 3 {
			send(http.MethodGet, path, "ann")
		}
		if got := api.count(path, "ann"); got != want {
			t.Errorf("%s arrived %d times, want %d", path, got, want)
		}
	}
}
