// Package docker runs containers that can be killed, paused and started again, and leaves none behind.
package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/moby/moby/client"
)

const (
	pingTimeout = 10 * time.Second
	callTimeout = time.Minute
)

// Engine is the Docker daemon of this machine.
type Engine struct{ api client.APIClient }

// Connect uses the daemon in DOCKER_HOST, or else the first that answers at a usual socket. Later calls return the
// result of the first.
var Connect = sync.OnceValues(func() (*Engine, error) {
	engine, err := connect()
	if err != nil {
		return nil, fmt.Errorf(
			"cannot use Docker: %w; install and start it, join the group docker, or correct DOCKER_HOST", err)
	}
	return engine, nil
})

func connect() (*Engine, error) {
	if named := os.Getenv(client.EnvOverrideHost); named != "" {
		return connectTo(named)
	}
	home, _ := os.UserHomeDir() // without one, its sockets are skipped
	return connectToFirst(usualSockets(os.Getenv("XDG_RUNTIME_DIR"), home))
}

// usualSockets are those of the system's daemon, of rootless Docker and of Docker Desktop.
func usualSockets(runtimeDir, home string) (sockets []string) {
	for _, dir := range []string{
		"/var/run", runtimeDir, filepath.Join(home, ".docker", "run"), filepath.Join(home, ".docker", "desktop"),
		fmt.Sprint("/run/user/", os.Getuid()),
	} {
		if filepath.IsAbs(dir) {
			sockets = append(sockets, filepath.Join(dir, "docker.sock"))
		}
	}
	return sockets
}

func connectToFirst(sockets []string) (*Engine, error) {
	var failure error
	for _, socket := range sockets {
		if _, err := os.Stat(socket); err != nil {
			continue
		}
		engine, err := connectTo("unix://" + socket)
		if err == nil {
			return engine, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, fmt.Errorf("no daemon answers (%w)", cmp.Or(failure, errors.New("socket not found")))
}

func connectTo(daemon string) (*Engine, error) {
	api, err := client.New(client.FromEnv, client.WithHost(daemon))
	if err != nil {
		return nil, err
	}
	if err := check(api); err != nil {
		return nil, errors.Join(err, api.Close())
	}
	return &Engine{api}, nil
}

func check(api client.APIClient) error {
	if !isLocal(api.DaemonHost()) {
		return errors.New("the daemon is on another machine, where ports on 127.0.0.1 cannot be reached")
	}
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	_, err := api.Ping(ctx, client.PingOptions{})
	return err
}

func isLocal(daemon string) bool {
	address, err := url.Parse(daemon)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(address.Hostname()) // a name gives the zero address, which is not loopback
	return address.Scheme == "unix" || address.Hostname() == "localhost" || ip.IsLoopback()
}

// uninterrupted is the context for a call that must not be cancelled. The daemon would finish the call anyway, and the
// cleanup could then miss what it created.
func uninterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
}
