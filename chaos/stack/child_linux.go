package stack

import "syscall"

// childAttributes keep Ctrl-C away from a node, which is stopped in order, and kill it if this process dies.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
