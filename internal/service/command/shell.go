package command

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"seckillctl/internal/service/secrets"
)

// Shell is where and how the commands of one run are run.
type Shell struct {
	Dir     string
	Env     []string // on top of this process's own
	Timeout time.Duration
	Secrets *secrets.Set
	// Guard, if set, is told of each command's process group, so that it can end the group if this program is killed.
	Guard func(leader int) (release func())

	commands []*Command
}

// Command makes a script ready to run in this shell. It returns nil for a nil script.
func (s *Shell) Command(script *Script) *Command {
	if script == nil {
		return nil
	}
	command := &Command{Key: script.key, script: script.text, shell: s}
	s.commands = append(s.commands, command)
	return command
}

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_.-]+`)

// WriteLogs stores what each command has printed, with secrets masked. Call it last, when the most are known.
func (s *Shell) WriteLogs(dir string) error {
	var failures []error
	for _, command := range s.commands {
		if len(command.log) > 0 {
			path := filepath.Join(dir, unsafeInFileName.ReplaceAllString(command.Key, "-")+".log")
			failures = append(failures, os.WriteFile(path, []byte(s.Secrets.Mask(string(command.log))), 0o644))
		}
	}
	return errors.Join(failures...)
}
