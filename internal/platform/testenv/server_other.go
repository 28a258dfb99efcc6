//go:build !linux

package testenv

import "syscall"

func endWithParent(*syscall.SysProcAttr, syscall.Signal) {}
