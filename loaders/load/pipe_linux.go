package load

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// widestPipe is the most that Linux, by default, grants a process without privileges.
const widestPipe = 1 << 20

// widenPipe lets one read of a pipe make a long train. Any other input refuses, and is left as it was.
func widenPipe(reader io.Reader) {
	if file, ok := reader.(syscall.Conn); ok {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, widestPipe) })
		}
	}
}
