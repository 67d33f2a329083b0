package local

import (
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// start lets the child's timers fire a millisecond late. Each Go runtime polls itself every 20 µs when
// work comes and goes, and several of them on a few cores spend a tenth of a load on that.
func start(cmd *exec.Cmd) error {
	runtime.LockOSThread() // the slack is a thread's, and a child inherits it
	defer runtime.UnlockOSThread()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0, 0, 0)
	defer unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) //nolint:errcheck // only a hint
	return cmd.Start()
}
