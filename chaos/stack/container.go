package stack

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"time"

	"seckillctl/internal/platform/docker"
)

// containerStartTimeout covers an image that fills its data folder at its first start, on a busy machine.
const containerStartTimeout = 2 * time.Minute

// container is a body that Docker runs. Its data stays inside, so no folder of this machine need be shared.
type container struct {
	node *Node
	spec docker.Spec
	// files are paths inside. Before each start they get the content of their namesakes in the node's folder.
	files []string

	created *docker.Container
	process int
}

// runIn makes the node a container.
func (n *Node) runIn(spec docker.Spec, files ...string) {
	spec.Name = n.Name
	n.runner, n.startTimeout = &container{node: n, spec: spec, files: files}, containerStartTimeout
}

// publishing gives the node's port to a program that listens on another inside.
func (n *Node) publishing(inside int) map[int]int { return map[int]int{n.port: inside} }

func (c *container) start(ctx context.Context, log *os.File) (func() string, error) {
	if c.created == nil {
		created, err := c.node.stack.containers.Create(ctx, c.spec)
		if err != nil {
			return nil, err
		}
		c.created = created
	}
	for _, inside := range c.files {
		if err := c.created.CopyFileToContainer(ctx, filepath.Join(c.node.dir, path.Base(inside)), inside, 0o600); err != nil {
			return nil, err
		}
	}
	wait, err := c.created.Run(ctx, log)
	c.process = c.created.PID(ctx)
	return wait, err
}

func (c *container) kill() error                     { return c.created.Signal("KILL") }
func (c *container) terminate() error                { return c.created.Signal("TERM") }
func (c *container) pause(ctx context.Context) error { return c.created.Pause(ctx) }
func (c *container) resume() error                   { return c.created.Resume() }
func (c *container) pid() int                        { return c.process }
