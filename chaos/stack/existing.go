package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"seckillctl/internal/platform/docker"
)

// disturbedPrefix starts the name of a file, in the stack's folder, that tells the janitor of a container of the user's
// which a fault has killed or paused.
const disturbedPrefix = "disturbed."

// existing runs a node as a container that the stack did not create: the user's own, or one that Compose made.
type existing struct {
	node *Node
	*docker.Existing
	create   func(context.Context) (*docker.Existing, error) // for Compose, which starts it the first time
	borrowed bool
	process  int
}

// borrowContainer makes the node a container that the user has started. It is left as it is, unless a fault says so.
func (p *Part) borrowContainer(ctx context.Context, node *Node) error {
	engine, err := docker.Connect()
	if err != nil {
		return err
	}
	found, err := engine.FindRunning(ctx, p.Container)
	if err != nil {
		return fmt.Errorf("%w; start it, or correct parts.%s.container", err, p.Name)
	}
	p.useExisting(node, &existing{Existing: found, borrowed: true})
	p.setVersion("the container " + p.Container + ", of " + found.Image)
	return nil
}

func (p *Part) useExisting(node *Node, container *existing) {
	container.node, node.runner = node, container
	p.reportExits(node, func() bool { return container.IsRestarted() })
}

// VanishesIfKilled reports whether the part is a container that Docker removes when it ends.
func (p *Part) VanishesIfKilled() bool {
	if p.Container == "" {
		return false
	}
	return p.Node().runner.(*existing).AutoRemove
}

func (c *existing) start(ctx context.Context, log *os.File) (_ func() string, err error) {
	if c.Existing == nil {
		if c.Existing, err = c.create(ctx); err != nil {
			return nil, err
		}
	}
	wait, err := c.Follow(c.node.stack.running, log)
	if err != nil {
		return nil, err
	}
	c.process = c.PID(ctx)
	_ = c.markDisturbed(false) // the janitor does nothing to a container that is running
	return wait, nil
}

func (c *existing) kill() error {
	if err := c.markDisturbed(true); err != nil {
		return err
	}
	return c.Signal("KILL")
}

func (c *existing) pause(ctx context.Context) error {
	if err := c.markDisturbed(true); err != nil {
		return err
	}
	return c.Pause(ctx)
}

func (c *existing) resume() error {
	if err := c.Resume(); err != nil {
		return err
	}
	return c.markDisturbed(false)
}

func (c *existing) terminate() error { return c.Signal("TERM") }
func (c *existing) pid() int         { return c.process }

func (c *existing) markDisturbed(disturbed bool) error {
	marker := filepath.Join(c.node.stack.dir, disturbedPrefix+c.ID)
	if disturbed && c.borrowed {
		return os.WriteFile(marker, nil, 0o600)
	}
	return os.RemoveAll(marker)
}

// restoreBorrowed resumes or starts the user's containers that a fault was left on. Nobody could hear of an error.
func restoreBorrowed(stackDir string) {
	entries, _ := os.ReadDir(stackDir)
	for _, entry := range entries {
		if id, isMarker := strings.CutPrefix(entry.Name(), disturbedPrefix); isMarker {
			if engine, err := docker.Connect(); err == nil {
				engine.Restore(id)
			}
		}
	}
}
