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

// container runs a node in Docker. Its data stays inside, so it needs no mounted folder.
type container struct {
	node *Node
	spec docker.Spec
	// files are paths in the container. Before each start, the file of the same name in the node's folder is copied to
	// each.
	files []string

	created *docker.Container
	process int
}

// runIn makes the node a container.
func (n *Node) runIn(spec docker.Spec, files ...string) {
	spec.Name = n.Name
	n.runner, n.startTimeout = &container{node: n, spec: spec, files: files}, containerStartTimeout
}

// publishing maps the node's port to the port that its program listens on in the container.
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
		outside := filepath.Join(c.node.dir, path.Base(inside))
		if err := c.created.CopyIn(ctx, outside, inside); err != nil {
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
