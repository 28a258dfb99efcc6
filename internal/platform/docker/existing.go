package docker

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"seckillctl/internal/platform/wait"
)

// Existing is a container that someone else created.
type Existing struct {
	handle
	Image      string
	AutoRemove bool
	Ports      []int // the TCP ports that it declares

	tty      bool
	logSince time.Time // what it logged before is not ours
}

// FindRunning returns a container that is running. Of its log, only what it prints from now on is followed.
func (e *Engine) FindRunning(ctx context.Context, name string) (*Existing, error) {
	c, state, err := e.find(ctx, name)
	switch {
	case errdefs.IsNotFound(err):
		return nil, fmt.Errorf("there is no container %s", name)
	case err != nil:
		return nil, err
	case state.Status != container.StateRunning:
		return nil, fmt.Errorf("the container %s is %s", name, state.Status)
	}
	c.logSince = time.Now()
	return c, nil
}

func (e *Engine) find(ctx context.Context, name string) (*Existing, *container.State, error) {
	found, err := handle{name, e.api}.inspect(ctx)
	if err != nil {
		return nil, nil, err
	}
	c := &Existing{
		handle: handle{found.ID, e.api}, Image: found.Config.Image, AutoRemove: found.HostConfig.AutoRemove,
		tty: found.Config.Tty,
	}
	for port := range found.Config.ExposedPorts {
		if port.Proto() == "tcp" {
			c.Ports = append(c.Ports, int(port.Num()))
		}
	}
	return c, found.State, nil
}

// Follow starts the container, unless it is running or Docker is about to restart it, and copies its output to log.
// wait returns once the container or ctx has ended, and says how.
func (c *Existing) Follow(ctx context.Context, log io.Writer) (_ func() string, _ error) {
	now, err := c.inspect(ctx)
	for err == nil && now.State.Restarting && wait.Sleep(ctx, 20*time.Millisecond) {
		now, err = c.inspect(ctx)
	}
	if err == nil && !now.State.Running {
		err = c.start(ctx)
	}
	if err != nil {
		return nil, err
	}
	exit := c.api.ContainerWait(ctx, c.ID, client.ContainerWaitOptions{Condition: container.WaitConditionNotRunning})
	options := client.ContainerLogsOptions{ShowStdout: true, ShowStderr: true, Follow: true}
	if !c.logSince.IsZero() {
		options.Since = c.logSince.Format(time.RFC3339Nano)
	}
	copied := make(chan struct{})
	copying, stopCopying := context.WithCancel(ctx)
	go func() {
		defer close(copied)
		c.copyLog(copying, options, log)
	}()
	return func() string {
		how := describeExit(exit)
		c.logSince = time.Now()
		defer time.AfterFunc(time.Second, stopCopying).Stop() // if Docker restarts it, the log goes on
		defer stopCopying()
		<-copied
		return how
	}, nil
}

// copyLog ignores errors: some log drivers cannot be read, and the container works all the same.
func (c *Existing) copyLog(ctx context.Context, options client.ContainerLogsOptions, log io.Writer) {
	output, err := c.api.ContainerLogs(ctx, c.ID, options)
	if err != nil {
		return
	}
	defer output.Close()
	if c.tty {
		_, _ = io.Copy(log, output)
	} else {
		_, _ = stdcopy.StdCopy(log, log, output)
	}
}

func (c handle) start(ctx context.Context) error {
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	_, err := c.api.ContainerStart(ctx, c.ID, client.ContainerStartOptions{})
	return err
}

// IsRestarted reports, of a container that has just ended, whether Docker starts it again.
func (c *Existing) IsRestarted() bool {
	now, err := c.inspect(context.Background())
	return err == nil && (now.State.Running || now.State.Restarting)
}

// Restore resumes a container if it is paused, and starts it if it has been killed.
func (e *Engine) Restore(id string) {
	const settling = 500 * time.Millisecond // the daemon may still be carrying out the kill or the pause
	time.Sleep(settling)
	c := handle{id, e.api}
	_, _ = c.Resume(), c.start(context.Background()) // one of the two has nothing to do
}
