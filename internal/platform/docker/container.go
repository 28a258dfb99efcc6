package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
)

var loopback = netip.MustParseAddr("127.0.0.1")

// Spec describes a container. It takes at most one of Ports, Beside and OnHost.
type Spec struct {
	Name, Image string
	Entrypoint  []string // nil for the image's own
	Args        []string
	Env         map[string]string

	Ports  map[int]int // maps each port published on 127.0.0.1 to the port inside
	Beside *Container  // the container whose network it shares
	OnHost bool        // it shares this machine's network
}

// Container keeps its files from one start to the next.
type Container struct{ handle }

// handle is what works on any container.
type handle struct {
	ID  string
	api client.APIClient
}

// Create makes a container that is not running. The image must be there.
func (g *Group) Create(ctx context.Context, spec Spec) (*Container, error) {
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	config := &container.Config{
		Image: spec.Image, Entrypoint: spec.Entrypoint, Cmd: spec.Args, Labels: g.labels,
		ExposedPorts: network.PortSet{},
	}
	for name, value := range spec.Env {
		config.Env = append(config.Env, name+"="+value)
	}
	mode, bindings := g.Name, network.PortMap{}
	for published, inside := range spec.Ports {
		port := network.MustParsePort(fmt.Sprint(inside, "/tcp"))
		config.ExposedPorts[port] = struct{}{}
		bindings[port] = []network.PortBinding{{HostIP: loopback, HostPort: strconv.Itoa(published)}}
	}
	if spec.Beside != nil {
		mode = "container:" + spec.Beside.ID
	} else if spec.OnHost {
		mode = network.NetworkHost
	}
	created, err := g.engine.api.ContainerCreate(ctx, client.ContainerCreateOptions{
		Name: g.Name + "-" + spec.Name, Config: config,
		HostConfig: &container.HostConfig{NetworkMode: container.NetworkMode(mode), PortBindings: bindings},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot create the container: %w", err)
	}
	return &Container{handle{created.ID, g.engine.api}}, nil
}

// CopyIn copies a small file of this machine to a path in the container, where only root can read it.
func (c *Container) CopyIn(ctx context.Context, outside, inside string) error {
	content, err := os.ReadFile(outside)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	header := tar.Header{Name: strings.TrimPrefix(inside, "/"), Mode: 0o600, Size: int64(len(content))}
	if err := archive.WriteHeader(&header); err != nil {
		return err
	}
	_, err = archive.Write(content)
	if err := errors.Join(err, archive.Close()); err != nil {
		return err
	}
	_, err = c.api.CopyToContainer(ctx, c.ID, client.CopyToContainerOptions{DestinationPath: "/", Content: &packed})
	return err
}

// Run starts the container with its output going to log. wait returns once it has ended, and says how.
func (c *Container) Run(ctx context.Context, log io.Writer) (wait func() string, _ error) {
	runCtx, end := context.WithCancel(context.WithoutCancel(ctx))
	output, err := c.api.ContainerAttach(runCtx, c.ID,
		client.ContainerAttachOptions{Stream: true, Stdout: true, Stderr: true})
	if err != nil {
		end()
		return nil, err
	}
	exit := c.api.ContainerWait(runCtx, c.ID,
		client.ContainerWaitOptions{Condition: container.WaitConditionNextExit})
	if err := c.start(ctx); err != nil {
		end()
		output.Close()
		return nil, explainStart(err)
	}
	return func() string {
		defer end()
		defer output.Close()
		_, _ = stdcopy.StdCopy(log, log, output.Reader) // if the daemon is gone, exit reports it
		return describeExit(exit)
	}, nil
}

func describeExit(exit client.ContainerWaitResult) string {
	select {
	case result := <-exit.Result:
		return fmt.Sprint("exit status ", result.StatusCode)
	case err := <-exit.Error:
		return err.Error()
	}
}

func explainStart(err error) error {
	text := err.Error()
	if strings.Contains(text, "address already in use") || strings.Contains(text, "port is already allocated") {
		return fmt.Errorf("another program took its port: %w; run again, which picks other ports", err)
	}
	return err
}

// Signal sends a signal, such as KILL, to the container's main process.
func (c handle) Signal(name string) error {
	ctx, cancel := uninterrupted(context.Background())
	defer cancel()
	_, err := c.api.ContainerKill(ctx, c.ID, client.ContainerKillOptions{Signal: name})
	return err
}

// Pause returns once every process of the container is frozen.
func (c handle) Pause(ctx context.Context) error {
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	_, err := c.api.ContainerPause(ctx, c.ID, client.ContainerPauseOptions{})
	return err
}

// Resume undoes Pause.
func (c handle) Resume() error {
	ctx, cancel := uninterrupted(context.Background())
	defer cancel()
	_, err := c.api.ContainerUnpause(ctx, c.ID, client.ContainerUnpauseOptions{})
	return err
}

// PID is that of the main process, or 0 where this machine cannot see it, as when the daemon is in a virtual machine.
func (c handle) PID(ctx context.Context) int {
	now, err := c.inspect(ctx)
	if err != nil {
		return 0
	}
	// An error means that the process is not visible.
	groups, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", now.State.Pid))
	if !bytes.Contains(groups, []byte(c.ID)) {
		return 0
	}
	return now.State.Pid
}

func (c handle) inspect(ctx context.Context) (container.InspectResponse, error) {
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	result, err := c.api.ContainerInspect(ctx, c.ID, client.ContainerInspectOptions{})
	return result.Container, err
}
