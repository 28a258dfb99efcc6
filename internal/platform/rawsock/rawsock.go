// Package rawsock reads and writes a non-blocking socket at the least cost that the system allows.
package rawsock

import "syscall"

// Send writes what fits of b, which is not empty.
func Send(fd uintptr, b []byte) (int, syscall.Errno) { return send(fd, b) }

// Receive reads what is there into b, which is not empty.
func Receive(fd uintptr, b []byte) (int, syscall.Errno) { return receive(fd, b) }

// Peek takes nothing from the socket. It returns EAGAIN if the socket is open and has nothing to read.
func Peek(fd uintptr) syscall.Errno { return peek(fd) }
