package docker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"
)

const (
	groupLabel = "seckillctl.group"
	hostLabel  = "seckillctl.host"
	leaseLabel = "seckillctl.lease"
)

// Group is the containers of one owner, on a network of their own.
type Group struct {
	Name string // of the network too

	engine *Engine
	labels map[string]string
	// lease is a UDP port. The system frees it however the owner ends, which tells others that the group is abandoned.
	lease net.PacketConn
}

// NewGroup removes the groups whose owners have died, and names a new one. It creates nothing until Open.
func (e *Engine) NewGroup(ctx context.Context) (*Group, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	if err := e.removeAbandoned(ctx, host); err != nil {
		return nil, fmt.Errorf("cannot remove what an earlier run left in Docker: %w", err)
	}
	lease, err := new(net.ListenConfig).ListenPacket(ctx, "udp", net.JoinHostPort(loopback.String(), "0"))
	if err != nil {
		return nil, err
	}
	name := "seckillctl-" + strings.ToLower(rand.Text()[:10])
	return &Group{
		name, e, map[string]string{groupLabel: name, hostLabel: host, leaseLabel: lease.LocalAddr().String()}, lease,
	}, nil
}

// Open creates the network, which keeps other containers away from the group's ports.
func (g *Group) Open(ctx context.Context) error {
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	if _, err := g.engine.api.NetworkCreate(ctx, g.Name, client.NetworkCreateOptions{Labels: g.labels}); err != nil {
		return fmt.Errorf("cannot create a Docker network: %w; `docker network prune` may make room", err)
	}
	return nil
}

// Close removes the group.
func (g *Group) Close() error { return errors.Join(g.engine.Remove(g.Name), g.lease.Close()) }

// Remove removes a group's containers, their volumes and its network.
func (e *Engine) Remove(group string) error {
	ctx, cancel := uninterrupted(context.Background())
	defer cancel()
	containers, err := e.api.ContainerList(ctx,
		client.ContainerListOptions{All: true, Filters: labelled(groupLabel, group)})
	if err != nil {
		return err
	}
	failures := make([]error, len(containers.Items))
	var removing sync.WaitGroup
	for i, c := range containers.Items {
		removing.Go(func() { failures[i] = e.removeContainer(ctx, c.ID) })
	}
	removing.Wait()
	if _, err := e.api.NetworkRemove(ctx, group, client.NetworkRemoveOptions{}); !errdefs.IsNotFound(err) {
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (e *Engine) removeContainer(ctx context.Context, id string) error {
	_, err := e.api.ContainerRemove(ctx, id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
	if errdefs.IsConflict(err) { // another run is removing it
		removal := e.api.ContainerWait(ctx, id, client.ContainerWaitOptions{Condition: "removed"})
		select {
		case <-removal.Result:
			err = nil
		case err = <-removal.Error:
		}
	}
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

// removeAbandoned finds groups by their networks, which are created first and removed last. It skips the groups of
// other hosts that share the daemon, because their leases cannot be checked from here.
func (e *Engine) removeAbandoned(ctx context.Context, host string) error {
	networks, err := e.api.NetworkList(ctx, client.NetworkListOptions{Filters: labelled(hostLabel, host)})
	for _, network := range networks.Items {
		if lease, taken := new(net.ListenConfig).ListenPacket(ctx, "udp", network.Labels[leaseLabel]); taken == nil {
			err = errors.Join(err, e.Remove(network.Name), lease.Close())
		}
	}
	return err
}

func labelled(key, value string) client.Filters { return client.Filters{}.Add("label", key+"="+value) }
