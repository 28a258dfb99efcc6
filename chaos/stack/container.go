package stack

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"time"

	"seckillctl/internal/platform/docker"
)

// containerPatience covers an image that fills its data folder at its first start, on a busy machine.
const containerPatience = 2 * time.Minute

// container is a body that Docker runs. Its data stays inside, so no folder of this machine need be shared.
type container struct {
	node *Node
	spec docker.Spec
	// files are paths inside. Before each start they get the content of their namesakes in the node's folder.
	files []string

	made    *docker.Container
	process int
}

// runIn makes the node a container.
func (n *Node) runIn(spec docker.Spec, files ...string) {
	spec.Name = n.Name
	n.body, n.patience = &container{node: n, spec: spec, files: files}, containerPatience
}

// publishing gives the node's port to a program that listens on another inside.
func (n *Node) publishing(inside int) map[int]int { return map[int]int{n.port: inside} }

func (c *container) start(ctx context.Context, log *os.File) (func() string, error) {
	if c.made == nil {
		made, err := c.node.stack.containers.Create(ctx, c.spec)
		if err != nil {
			return nil, err
		}
		c.made = made
	}
	for _, inside := range c.files {
		if err := c.made.CopyFileToContainer(ctx, filepath.Join(c.node.dir, path.Base(inside)), inside, 0o600); err != nil {
			return nil, err
		}
	}
	wait, err := c.made.Run(ctx, log)
	c.process = c.made.PID(ctx)
	return wait, err
}

func (c *container) kill() error                     { return c.made.Signal("KILL") }
func (c *container) terminate() error                { return c.made.Signal("TERM") }
func (c *container) pause(ctx context.Context) error { return c.made.Pause(ctx) }
func (c *container) resume() error                   { return c.made.Resume() }
func (c *container) pid() int                        { return c.process }
