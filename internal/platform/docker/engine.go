// Package docker runs containers that can be killed, paused and started again, and leaves none behind.
package docker

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/log"
)

const (
	pingTimeout = 10 * time.Second
	callTimeout = time.Minute
)

// Engine is the Docker daemon of this machine.
type Engine struct {
	provider *testcontainers.DockerProvider
	api      client.APIClient
}

// Connect finds the daemon as testcontainers does. Later calls return the result of the first.
var Connect = sync.OnceValues(func() (*Engine, error) {
	engine, err := connect()
	if err != nil {
		return nil, fmt.Errorf(
			"cannot use Docker: %w; install and start it, join the group docker, or correct DOCKER_HOST", err)
	}
	return engine, nil
})

func connect() (_ *Engine, err error) {
	defer func() {
		if cause := recover(); cause != nil { // testcontainers reports some failures this way
			err = fmt.Errorf("%v", cause)
		}
	}()
	if err := checkNamedDaemon(); err != nil {
		return nil, err
	}
	log.SetDefault(log.NewNoopLogger())
	// Ryuk, the reaper of testcontainers, would be one more image to pull. Group cleans up instead.
	if err := os.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true"); err != nil {
		return nil, err
	}
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return nil, fmt.Errorf("no daemon answers (%w)", err)
	}
	return &Engine{provider, provider.Client()}, check(provider.Client())
}

// checkNamedDaemon fails if the daemon in DOCKER_HOST cannot be used. testcontainers would silently try another.
func checkNamedDaemon() error {
	if os.Getenv(client.EnvOverrideHost) == "" {
		return nil
	}
	named, err := client.New(client.FromEnv)
	if err != nil {
		return err
	}
	defer named.Close()
	return check(named)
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
