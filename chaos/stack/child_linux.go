package stack

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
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

// freeStart gives the disk space of a file's first bytes back. The rest keeps its offsets.
func freeStart(path string, bytes int64) {
	if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		defer file.Close()
		// Where the file system cannot, CheckDisk still notices a full disk.
		_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, bytes)
	}
}
