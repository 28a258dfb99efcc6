package docker

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
)

const redis Image = "redis:7"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openGroup(t *testing.T) *Group {
	testenv.LocalImages(t)
	engine, err := Connect()
	must(t, err)
	group, err := engine.NewGroup(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, group.Close()) })
	must(t, group.Open(t.Context()))
	return group
}

func TestATakenPortIsNamed(t *testing.T) {
	group := openGroup(t)
	taken, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback.AsSlice()})
	must(t, err)
	defer taken.Close()
	container, err := group.Create(t.Context(), Spec{
		Name: "redis", Image: redis.Local(), Ports: map[int]int{taken.Addr().(*net.TCPAddr).Port: 6379},
	})
	must(t, err)
	if _, err := container.Run(t.Context(), io.Discard); err == nil ||
		!strings.Contains(err.Error(), "another program took its port") {
		t.Errorf("got %v", err)
	}
}

func TestAGroupWhoseOwnerLivesIsLeftAlone(t *testing.T) {
	container, err := openGroup(t).Create(t.Context(), Spec{Name: "redis", Image: redis.Local(), OnHost: true})
	must(t, err)
	openGroup(t)
	_, err = container.inspect(t.Context())
	must(t, err)
}

func TestOnlyADaemonOnThisMachineIsAccepted(t *testing.T) {
	for daemon, want := range map[string]bool{
		"unix:///var/run/docker.sock": true, "tcp://127.0.0.1:2375": true, "tcp://localhost:2375": true,
		"tcp://[::1]:2375":  true,
		"tcp://docker:2375": false, "tcp://192.0.2.1:2376": false, "ssh://ann@builder": false,
	} {
		if isLocal(daemon) != want {
			t.Errorf("%s: want %t", daemon, want)
		}
	}
}

func TestTheFirstSocketThatAnswersIsUsed(t *testing.T) {
	dir, err := os.MkdirTemp("", "") //nolint:usetesting // the test's own folder is too long for a socket on macOS
	must(t, err)
	defer os.RemoveAll(dir)
	missing, dead, live := filepath.Join(dir, "missing"), filepath.Join(dir, "dead"), filepath.Join(dir, "live")
	must(t, os.WriteFile(dead, nil, 0o600))
	listener, err := net.Listen("unix", live)
	must(t, err)
	daemon := httptest.Server{Listener: listener, Config: &http.Server{
		Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}),
	}}
	daemon.Start()
	defer daemon.Close()

	engine, err := connectToFirst([]string{missing, dead, live})
	must(t, err)
	if got := engine.api.DaemonHost(); got != "unix://"+live {
		t.Errorf("connected to %s", got)
	}
	if _, err := connectToFirst([]string{missing, dead}); err == nil || !strings.Contains(err.Error(), dead) {
		t.Errorf("got %v, want an error that names %s", err, dead)
	}
}

func TestNoSocketIsSoughtInTheWorkingFolder(t *testing.T) {
	if sockets := usualSockets("", ""); slices.ContainsFunc(sockets, filepath.IsLocal) {
		t.Errorf("got %q", sockets)
	}
}

func TestAContainerGetsItsCommandVariablesAndFiles(t *testing.T) {
	container, err := openGroup(t).Create(t.Context(), Spec{
		Name: "shell", Image: redis.Local(), Env: map[string]string{"WORD": "a=b"},
		Entrypoint: []string{"sh", "-c"}, Args: []string{`read -r line </data/note; echo "$WORD $line"; exit 3`},
	})
	must(t, err)
	note := filepath.Join(t.TempDir(), "note")
	must(t, os.WriteFile(note, []byte("copied\n"), 0o600))
	must(t, container.CopyIn(t.Context(), note, "/data/note"))
	var log strings.Builder
	wait, err := container.Run(t.Context(), &log)
	must(t, err)
	if how := wait(); how != "exit status 3" || log.String() != "a=b copied\n" {
		t.Errorf("it printed %q and ended with %s", &log, how)
	}
}
