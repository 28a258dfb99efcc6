package stack

import (
	"os"
	"os/exec"
	"syscall"
)

// childAttributes keep Ctrl-C away from a node, so that Stop can end the nodes in order. They also kill the node if
// this process dies.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// signalAtDeath replaces the signal that a node gets if this process dies.
func signalAtDeath(command *exec.Cmd, signal syscall.Signal) { command.SysProcAttr.Pdeathsig = signal }

// passedFolder is the path by which a command reaches the folder that passFolder gave it.
func passedFolder(string) string { return "/proc/self/fd/3" }

// passFolder gives a command its folder as an open file, because another user may not enter the parent folders.
func passFolder(command *exec.Cmd) error {
	folder, err := os.Open(command.Dir)
	command.Dir, command.ExtraFiles = "/", []*os.File{folder}
	return err
}
