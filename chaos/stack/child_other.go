//go:build !linux

package stack

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// childAttributes keep Ctrl-C away from a node, so that Stop can end the nodes in order. If this process gets SIGKILL,
// only the janitor can end the node on this system.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func signalAtDeath(*exec.Cmd, syscall.Signal) {}

func passedFolder(dir string) string { return dir }

// passFolder lets another user traverse the stack's folder. The secrets there are in files that only we can read.
func passFolder(command *exec.Cmd) error { return os.Chmod(filepath.Dir(command.Dir), 0o711) }

func freeStart(string, int64) {}
