package target

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"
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
	_, err := c.execute(ctx, false)
	return err
}

// output is a textProbe: it returns the standard output instead of logging it.
func (c *Command) output(ctx context.Context) (string, error) { return c.execute(ctx, true) }

func (c *Command) execute(ctx context.Context, wantOutput bool) (string, error) {
	// Files, not pipes: what the command leaves in the background is neither waited for nor broken.
	stdout, err := scratchFile()
	if err != nil {
		return "", err
	}
	defer stdout.Close()
	logged := stdout
	if wantOutput {
		if logged, err = scratchFile(); err != nil {
			return "", err
		}
		defer logged.Close()
	}

	t := c.target
	limited, cancel := context.WithTimeoutCause(ctx, t.commandTimeout, fmt.Errorf("it ran for longer than command_timeout, %s", t.commandTimeout))
	defer cancel()
	shell := exec.CommandContext(limited, "sh", "-c", c.script)
	shell.Dir, shell.Env, shell.Stdout, shell.Stderr = filepath.Dir(t.Path), append(os.Environ(), t.CommandEnv...), stdout, logged
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	err = shell.Run()

	said, readErr := io.ReadAll(io.NewSectionReader(logged, 0, maxLog))
	c.keep(said)
	if err != nil {
		if limited.Err() != nil {
			err = context.Cause(limited)
		}
		return "", commandError{c, err, wholeLines(said)}
	}
	if !wantOutput {
		return "", readErr
	}
	output, err := io.ReadAll(http.MaxBytesReader(nil, io.NopCloser(io.NewSectionReader(stdout, 0, maxProbeOutput+1)), maxProbeOutput))
	return string(output), errors.Join(readErr, err)
}

func scratchFile() (*os.File, error) {
	file, err := os.CreateTemp("", "seckillctl-output-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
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
	if lines := strings.Split(strings.TrimSpace(e.command.target.Secrets.Mask(e.said)), "\n"); lines[0] != "" {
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
