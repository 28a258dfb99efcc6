package target

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	defaultCommandTimeout = time.Minute
	maxLog                = 1 << 20 // of each command, over all its runs
)

// Command is one of the user's shell commands. Its text may hold a password, so it is known by its key alone.
type Command struct {
	Key    string
	script string
	target *Target

	mu  sync.Mutex
	log []byte
}

var shellVariable = regexp.MustCompile(`\$\{([A-Z_][A-Z0-9_]*)\}`)

// compileCommand leaves ${NAME} to the shell, which keeps a value from being read as code, but checks that it is set.
func (c *compiler) compileCommand(key, script string) *Command {
	if script == "" {
		return nil
	}
	for _, reference := range shellVariable.FindAllStringSubmatch(script, -1) {
		name := reference[1]
		if setsIt := regexp.MustCompile(`\b` + name + `=|\b(for|read) +` + name + `\b`); !strings.HasPrefix(name, "SECKILL_") && !setsIt.MatchString(script) {
			c.lookupEnv(key, name)
		}
	}
	command := &Command{Key: key, script: script, target: c.Target}
	c.commands = append(c.commands, command)
	return command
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

// output returns the standard output instead of logging it, and ends a command that prints more than maxBytes.
func (c *Command) output(ctx context.Context, maxBytes int64) (string, error) {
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
	return view(output), c.finish(log.collect(), err)
}

func (c *Command) execute(ctx context.Context, stdout, stderr *os.File) error {
	t := c.target
	limited, cancel := context.WithTimeoutCause(ctx, t.commandTimeout, fmt.Errorf("it ran for longer than command_timeout, %s", t.commandTimeout))
	defer cancel()
	shell := exec.CommandContext(limited, "sh", "-c", c.script)
	shell.Dir, shell.Env = filepath.Dir(t.Path), append(os.Environ(), t.CommandEnv...)
	shell.Stdout, shell.Stderr = stdout, stderr
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	err := shell.Run()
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
	if lines := strings.Split(strings.TrimSpace(e.command.target.Secrets.printable(e.said)), "\n"); lines[0] != "" {
		message += fmt.Sprintf(": %.1000s", strings.Join(lines[max(len(lines)-shownLines, 0):], " | "))
	}
	return message
}

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_.-]+`)

// WriteLogs stores what each command has printed, with secrets masked. Call it last, when the most are known.
func (t *Target) WriteLogs(dir string) error {
	var failures []error
	for _, command := range t.commands {
		if len(command.log) > 0 {
			path := filepath.Join(dir, unsafeInFileName.ReplaceAllString(command.Key, "-")+".log")
			failures = append(failures, os.WriteFile(path, []byte(t.Secrets.Mask(string(command.log))), 0o644))
		}
	}
	return errors.Join(failures...)
}
