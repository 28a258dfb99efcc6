package command

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/dustin/go-humanize"

	"seckillctl/internal/service/internal/nocopy"
)

const maxLog = 1 << 20 // of each command, however often it runs

// Command is a script in the shell of one run, with what it has printed so far.
type Command struct {
	Key    string // in the target file
	script string
	shell  *Shell

	mu  sync.Mutex
	log []byte
}

// Run runs the command, if there is one, and keeps its output for the log.
func (c *Command) Run(ctx context.Context) error {
	if c == nil {
		return nil
	}
	log, err := newFileOutput(maxLog)
	if err != nil {
		return err
	}
	err = c.execute(ctx, log.file, log.file)
	return c.finish(log.collect(), err)
}

// Output returns the standard output instead of logging it, and ends a command that prints more than maxBytes.
func (c *Command) Output(ctx context.Context, maxBytes int64) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	tooLong := fmt.Errorf("its output is larger than the limit of %s", humanize.IBytes(uint64(maxBytes)))
	log, err := newPipeOutput(maxLog, func() {})
	if err != nil {
		return "", err
	}
	stdout, err := newPipeOutput(int(maxBytes)+1, func() { cancel(tooLong) })
	if err != nil {
		return "", c.finish(log.collect(), err)
	}
	err = c.execute(ctx, stdout.writer, log.writer)
	output := stdout.collect()
	if int64(len(output)) > maxBytes {
		output, err = nil, tooLong
	}
	return nocopy.String(output), c.finish(log.collect(), err)
}

func (c *Command) execute(ctx context.Context, stdout, stderr *os.File) error {
	tooSlow := fmt.Errorf("it ran for longer than command_timeout, %s", c.shell.Timeout)
	limited, cancel := context.WithTimeoutCause(ctx, c.shell.Timeout, tooSlow)
	defer cancel()
	process := exec.CommandContext(limited, "sh", "-c", c.script)
	process.Dir, process.Env = c.shell.Dir, append(os.Environ(), c.shell.Env...)
	process.Stdout, process.Stderr = stdout, stderr
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	err := process.Start()
	if err == nil {
		if c.shell.Guard != nil {
			defer c.shell.Guard(process.Process.Pid)()
		}
		err = process.Wait()
	}
	if err != nil && limited.Err() != nil {
		return context.Cause(limited)
	}
	return err
}

// finish logs what the command said, and adds it to the error if there is one.
func (c *Command) finish(said []byte, err error) error {
	if c.keep(said); err != nil {
		return commandError{c, err, wholeLines(said)}
	}
	return nil
}

func (c *Command) keep(said []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.log) < maxLog {
		c.log = append(c.log, wholeLines(said)...)
	}
}

// wholeLines drops a last line that the limit has cut, since half a secret cannot be recognised.
func wholeLines(said []byte) string {
	if len(said) == maxLog {
		return string(said[:bytes.LastIndexByte(said, '\n')+1]) + "[cut]\n"
	}
	return string(said)
}

// commandError masks when it is read, by which time more secrets may be known.
type commandError struct {
	command *Command
	cause   error
	said    string
}

func (e commandError) Error() string {
	const shownLines = 5
	message := fmt.Sprintf("%s failed: %v", e.command.Key, e.cause)
	said := strings.TrimSpace(e.command.shell.Secrets.Printable(e.said))
	if lines := strings.Split(said, "\n"); lines[0] != "" {
		message += fmt.Sprintf(": %.1000s", strings.Join(lines[max(len(lines)-shownLines, 0):], " | "))
	}
	return message
}
