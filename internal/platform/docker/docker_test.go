package docker

import (
	"io"
	"net"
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
	_, err = container.State(t.Context())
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
