package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"seckillctl/internal/platform/docker"
)

// software is what a part needs: programs on this machine, or else an image.
type software struct {
	// installed says how to install the programs, if they are missing. It is nil for what is compiled in.
	installed func() error
	image     docker.Image // "" if it is never a container
}

// unavailableError is the error for software that is not installed, and that Docker cannot provide either.
type unavailableError struct {
	missing, cause error
	pullFailed     bool // Docker works, but cannot get the image
}

func (e unavailableError) Error() string {
	return fmt.Sprintf("%v\nA container cannot be used instead: %v", e.missing, e.cause)
}

// needsDocker decides how the software is to run.
func (w software) needsDocker(runtime string) (bool, error) {
	var missing error
	if w.installed != nil && runtime != "docker" {
		missing = w.installed()
	}
	if w.image == "" || runtime == "process" || runtime != "docker" && missing == nil {
		return false, missing
	}
	_, err := docker.Connect()
	if err != nil && missing != nil {
		err = unavailableError{missing: missing, cause: err}
	}
	return true, err
}

// imageFor returns the image to run the software from, or "" for a process.
func (s *Stack) imageFor(ctx context.Context, w software) (string, error) {
	if needed, err := w.needsDocker(s.options.Scenario.Stack.Runtime); !needed || err != nil {
		return "", err
	}
	engine, err := docker.Connect()
	if err != nil {
		return "", err
	}
	image, err := engine.Provide(ctx, w.image, func(name string) { s.options.Say("Pulling the image %s.", name) })
	if err != nil && s.options.Scenario.Stack.Runtime != "docker" {
		return "", unavailableError{missing: w.installed(), cause: err, pullFailed: true}
	} else if err != nil {
		return "", err
	}
	return image, s.needGroup(ctx, engine)
}

func (s *Stack) needGroup(ctx context.Context, engine *docker.Engine) error {
	s.opening.Do(func() { s.openErr = s.openGroup(ctx, engine) })
	return s.openErr
}

// groupFile, in the stack's folder, tells the janitor which containers to remove.
const groupFile = "docker-group"

func (s *Stack) openGroup(ctx context.Context, engine *docker.Engine) (err error) {
	if s.containers, err = engine.NewGroup(ctx); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.dir, groupFile), []byte(s.containers.Name), 0o600); err != nil {
		return err
	}
	return s.containers.Open(ctx)
}

func (s *Stack) closeGroup() {
	if s.containers == nil {
		return
	}
	if err := s.containers.Close(); err != nil {
		s.options.Say("Some containers named %s-* could not be removed. The next run will remove them. The cause: %v",
			s.containers.Name, err)
		return
	}
	_ = os.Remove(filepath.Join(s.dir, groupFile)) // if this fails, the janitor only repeats the removal
}

// removeOrphanedGroup ignores errors. The next run that uses Docker removes whatever is left.
func removeOrphanedGroup(stackDir string) {
	if group, err := os.ReadFile(filepath.Join(stackDir, groupFile)); err == nil {
		if engine, err := docker.Connect(); err == nil {
			_ = engine.Remove(string(group))
		}
	}
}

// withImage adds the image, if there is one, to what the report calls a part.
func withImage(version, image string) string {
	if image == "" {
		return version
	}
	return version + ", in a container of " + image
}
