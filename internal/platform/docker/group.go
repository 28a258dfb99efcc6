package docker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/moby/moby/api/types/network"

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

// Remove removes a group's containers, volumes and networks, with those of its Compose project and the images that
// Compose has built and named for it.
func (e *Engine) Remove(group string) error {
	ctx, cancel := uninterrupted(context.Background())
	defer cancel()
	var mu sync.Mutex
	var failures []error
	note := func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if !errdefs.IsNotFound(err) {
			failures = append(failures, err)
		}
	}
	owned := []client.Filters{labelled(groupLabel, group), labelled(projectLabel, group)}
	var removing sync.WaitGroup
	for _, filters := range owned {
		containers, err := e.api.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: filters})
		note(err)
		for _, c := range containers.Items {
			removing.Go(func() { note(e.removeContainer(ctx, c.ID)) })
		}
	}
	removing.Wait()
	volumes, err := e.api.VolumeList(ctx, client.VolumeListOptions{Filters: labelled(projectLabel, group)})
	note(err)
	for _, volume := range volumes.Items {
		_, err := e.api.VolumeRemove(ctx, volume.Name, client.VolumeRemoveOptions{})
		note(err)
	}
	images, err := e.api.ImageList(ctx, client.ImageListOptions{Filters: client.Filters{}.Add("reference", group+"*")})
	note(err)
	for _, image := range images.Items {
		for _, tag := range image.RepoTags { // the same image may have a name of the user's too
			if strings.HasPrefix(tag, group) {
				_, err := e.api.ImageRemove(ctx, tag, client.ImageRemoveOptions{})
				note(err)
			}
		}
	}
	for _, filters := range slices.Backward(owned) {
		networks, err := e.api.NetworkList(ctx, client.NetworkListOptions{Filters: filters})
		note(err)
		// The group's own network, whose name is the shortest, goes last: it is how an abandoned group is found.
		slices.SortFunc(networks.Items, func(a, b network.Summary) int { return len(b.Name) - len(a.Name) })
		for _, found := range networks.Items {
			_, err := e.api.NetworkRemove(ctx, found.ID, client.NetworkRemoveOptions{})
			note(err)
		}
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
