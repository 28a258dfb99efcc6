//go:build !linux

package stack

import "syscall"

// childAttributes keep Ctrl-C away from a node, which is stopped in order. Only the janitor outlasts a SIGKILL here.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
