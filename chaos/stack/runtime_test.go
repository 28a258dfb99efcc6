package stack

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

const pullFailure = "dial tcp: lookup registry.invalid: no such host"

// offlineDocker is a fake daemon that has no image and can pull none.
// It lasts as long as the process, because docker.Connect keeps its first connection.
var offlineDocker = sync.OnceValue(func() *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case strings.HasSuffix(r.URL.Path, "/images/create"):
			w.WriteHeader(http.StatusInternalServerError)
			_, _ = fmt.Fprintf(w, `{"message": %q}`, pullFailure)
		case strings.Contains(r.URL.Path, "/images/"):
			w.WriteHeader(http.StatusNotFound)
			_, _ = io.WriteString(w, `{"message": "No such image"}`)
		default:
			_, _ = io.WriteString(w, "{}")
		}
	}))
})

// offlineStack is on a machine with no Redis and with offlineDocker. said collects the lines for the user.
func offlineStack(t *testing.T) (s *Stack, said *[]string) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_HOST", "tcp://"+offlineDocker().Listener.Addr().String())
	t.Setenv(redisSoftware.image.Variable(), "")
	s, said = bareStack(t), new([]string)
	s.self = testProgram(t)
	s.options.Say = func(format string, args ...any) { *said = append(*said, fmt.Sprintf(format, args...)) }
	return s, said
}

func TestAFailedPullIsOnePlainLineWhenRedisCanBeEmulated(t *testing.T) {
	s, said := offlineStack(t)
	must(t, startPart(t, s, redisPart, part.Redis))

	want := []string{
		"Pulling the image redis:7.4.2.",
		"Docker cannot get the image for Redis, so an emulated Redis is used. To see why, add --runtime docker.",
	}
	if !s.Emulated || !slices.Equal(*said, want) {
		t.Errorf("emulated: %t, said %q; want an emulated Redis and %q", s.Emulated, *said, want)
	}
}

func TestAFailedPullGivesItsCauseWhenARealRedisIsNeeded(t *testing.T) {
	for name, change := range map[string]func(*scenarios.Stack){
		"containers": func(chosen *scenarios.Stack) { chosen.Runtime = "docker" },
		"Sentinel":   func(chosen *scenarios.Stack) { chosen.Redis = "sentinel" },
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := offlineStack(t)
			change(&s.options.Scenario.Stack)
			err := startPart(t, s, redisPart, part.Redis)
			if err == nil || s.Emulated || !strings.Contains(err.Error(), pullFailure) {
				t.Errorf("emulated: %t, error: %v; want an error that holds %q", s.Emulated, err, pullFailure)
			}
		})
	}
}
