//go:build amd64 || arm64

package rawsock

import (
	"syscall"
	"unsafe"
)

// These calls never block, so the scheduler need not be told of them. sendto and recvfrom skip the file layer too.

func send(fd uintptr, b []byte) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(syscall.SYS_SENDTO, fd, uintptr(unsafe.Pointer(&b[0])),
		uintptr(len(b)), syscall.MSG_NOSIGNAL, 0, 0)
	return int(n), errno
}

func receive(fd uintptr, b []byte) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(syscall.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&b[0])),
		uintptr(len(b)), 0, 0, 0)
	return int(n), errno
}

func peek(fd uintptr) syscall.Errno {
	var first byte
	_, _, errno := syscall.RawSyscall6(syscall.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&first)),
		1, syscall.MSG_PEEK, 0, 0)
	return errno
}
