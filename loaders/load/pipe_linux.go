package load

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// widenPipe lets one read of a pipe fill a train. Any other input refuses, and is left as it was.
func widenPipe(reader io.Reader) {
	if file, ok := reader.(syscall.Conn); ok {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 2*slabSize) })
		}
	}
}
