package testenv

import "syscall"

// endWithParent covers a test that panics or times out, and so runs no cleanup.
func endWithParent(attributes *syscall.SysProcAttr, stop syscall.Signal) { attributes.Pdeathsig = stop }
