//go:build !linux

package stack

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// childAttributes keep Ctrl-C away from a node, which is stopped in order. Only the janitor outlasts a SIGKILL here.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func signalAtDeath(*exec.Cmd, syscall.Signal) {}

func passedFolder(dir string) string { return dir }

// passFolder lets another user through the stack's own folder, whose secrets are in files that only we can read.
func passFolder(command *exec.Cmd) error { return os.Chmod(filepath.Dir(command.Dir), 0o711) }
