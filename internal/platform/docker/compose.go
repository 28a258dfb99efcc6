package docker

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os/exec"

	"github.com/moby/moby/client"
)

// A group's name is also that of its Compose project.
const (
	projectLabel = "com.docker.compose.project"
	serviceLabel = "com.docker.compose.service"
)

// ComposeCommand finds Compose, as Docker's plugin or as a program of its own.
func ComposeCommand(ctx context.Context) ([]string, error) {
	if exec.CommandContext(ctx, "docker", "compose", "version").Run() == nil {
		return []string{"docker", "compose"}, nil
	}
	if _, err := exec.LookPath("docker-compose"); err != nil {
		return nil, errors.New("this needs Docker Compose, which is not installed; " +
			"install it with `sudo apt-get install docker-compose`")
	}
	return []string{"docker-compose"}, nil
}

// NewLinkNetwork creates a network that leads nowhere but to this machine, and returns the machine's address in it.
func (g *Group) NewLinkNetwork(ctx context.Context, suffix string) (name string, machine netip.Addr, _ error) {
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	name = g.Name + "-" + suffix
	options := client.NetworkCreateOptions{Internal: true, Labels: map[string]string{groupLabel: g.Name}}
	if _, err := g.engine.api.NetworkCreate(ctx, name, options); err != nil {
		return "", machine, fmt.Errorf("cannot create a Docker network: %w; `docker network prune` may make room", err)
	}
	made, err := g.engine.api.NetworkInspect(ctx, name, client.NetworkInspectOptions{})
	for _, addresses := range made.Network.IPAM.Config {
		if addresses.Subnet.Addr().Is4() {
			return name, addresses.Subnet.Addr().Next(), nil
		}
	}
	return "", machine, errors.Join(fmt.Errorf("the Docker network %s has no IPv4 address", name), err)
}

// ServiceContainer returns the container of a service of the group's Compose project, or one of them.
func (g *Group) ServiceContainer(ctx context.Context, service string) (*Existing, error) {
	filters := labelled(projectLabel, g.Name).Add("label", serviceLabel+"="+service)
	list, err := g.engine.api.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: filters})
	if err != nil || len(list.Items) == 0 {
		return nil, errors.Join(fmt.Errorf("the service %s has no container", service), err)
	}
	found, _, err := g.engine.find(ctx, list.Items[0].ID)
	return found, err
}

// ServiceAddresses returns the service that each address of the project's running containers belongs to.
func (g *Group) ServiceAddresses(ctx context.Context) (map[netip.Addr]string, error) {
	list, err := g.engine.api.ContainerList(ctx, client.ContainerListOptions{Filters: labelled(projectLabel, g.Name)})
	services := map[netip.Addr]string{}
	for _, c := range list.Items {
		for _, network := range c.NetworkSettings.Networks {
			if network.IPAddress.IsValid() {
				services[network.IPAddress] = c.Labels[serviceLabel]
			}
		}
	}
	return services, err
}
