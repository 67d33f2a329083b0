package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The files in the folder of a process.
const (
	lockFile    = "lock"
	logFile     = "log"
	addressFile = "address"
	dataFolder  = "data"
	// killedMarker keeps the supervisor from starting a node.
	killedMarker = "killed"
	// frozenMarker holds the pid of a node that has been sent SIGSTOP.
	frozenMarker = "frozen"
	// failingMarker is the supervisor's word that a node keeps dying young.
	failingMarker = "failing"
	// temporaryMarker lets the supervisor stop an idle cluster.
	temporaryMarker = "temporary"
	// controlLock is held by whoever starts or stops the cluster.
	controlLock = "control"
	// clientsLock is shared by clients while they live. A supervisor must win it to stop for idleness.
	clientsLock = "clients"
)

const (
	// stopGrace is how long a node has between SIGTERM and SIGKILL.
	stopGrace       = 5 * time.Second
	supervisorGrace = stopGrace + time.Second
	// watchInterval is how often a process looks whether it is still wanted.
	watchInterval = 100 * time.Millisecond
	lastLogLines  = 8
)

var errFolderRemoved = errors.New("the cluster's folder was removed")

// process is a node or the supervisor, as its folder shows it.
type process struct {
	name string
	dir  string
}

func (f Folder) process(name string) process { return process{name, f.path(name)} }
func (f Folder) supervisor() process         { return f.process("supervisor") }

func (p process) path(file string) string { return filepath.Join(p.dir, file) }
func (p process) create() error           { return os.MkdirAll(p.dir, 0o700) }
func (p process) mark(marker string) error {
	return os.WriteFile(p.path(marker), nil, 0o600)
}

func (p process) marked(marker string) bool {
	_, err := os.Stat(p.path(marker))
	return err == nil
}

func (p process) unmark(markers ...string) error {
	for _, marker := range markers {
		if err := os.Remove(p.path(marker)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// pid returns 0 for a process that is not running. A process must not ask for its own: see lock.
func (p process) pid() int { return holderOf(p.path(lockFile)) }

// claim makes the caller this process, for the rest of its life. present reports whether its folder is still there.
func (p process) claim() (present func() bool, err error) {
	l, err := openLock(p.path(lockFile))
	if err != nil {
		return nil, err
	}
	if taken, err := l.try(exclusive); !taken {
		l.close()
		return nil, errors.Join(err, fmt.Errorf("%s is in use by another process (pid %d)", p.dir, p.pid()))
	}
	return func() bool { return l.isAt(p.path(lockFile)) }, nil
}

// send signals the process if it runs, and returns its pid.
func (p process) send(signals ...syscall.Signal) (pid int, _ error) {
	if pid = p.pid(); pid == 0 {
		return 0, nil
	}
	for _, signal := range signals {
		if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
			return pid, fmt.Errorf("signalling %s (pid %d): %w", p.name, pid, err)
		}
	}
	return pid, nil
}

// signal sends a fatal signal, which reaches even a frozen process, and waits for that process to end.
func (p process) signal(ctx context.Context, signal syscall.Signal) error {
	pid, err := p.send(signal, syscall.SIGCONT)
	if pid == 0 || err != nil {
		return err
	}
	return poll(ctx, pollInterval, func() (bool, error) { return p.pid() != pid, nil })
}

// stop asks the process to end, and kills it if it has not within grace.
func (p process) stop(ctx context.Context, grace time.Duration) error {
	polite, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	if p.signal(polite, syscall.SIGTERM) == nil {
		return nil
	}
	return p.signal(ctx, syscall.SIGKILL)
}

// spawn starts this binary as the process, in a session of its own that no terminal reaches.
// settings replace the caller's AMPSIM_* variables. The process is stopped when ctx ends.
func (p process) spawn(ctx context.Context, settings []string, args ...string) (*exec.Cmd, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(p.path(logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, binary, append(args, "--dir", filepath.Dir(p.dir))...)
	cmd.Args[0] = "ampsim" // the file may bear a tool's name
	cmd.Dir = p.dir        // away from any ampsim.yaml
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "AMPSIM_") }), settings...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error {
		if errors.Is(context.Cause(ctx), errFolderRemoved) {
			return cmd.Process.Kill() // a clean stop could write into a new cluster at the same path
		}
		defer cmd.Process.Signal(syscall.SIGCONT) //nolint:errcheck // only a frozen one needs it
		return cmd.Process.Signal(syscall.SIGTERM)
	}
	cmd.WaitDelay = stopGrace
	return cmd, start(cmd)
}

// cannotStart is the error for a process that has died, with the end of its log.
func (p process) cannotStart() error {
	var tail []byte
	if log, err := os.Open(p.path(logFile)); err == nil {
		defer log.Close()
		_, _ = log.Seek(-8<<10, io.SeekEnd) // a shorter log is read whole
		tail, _ = io.ReadAll(log)
	}
	lines := slices.Compact(strings.Split(strings.TrimSpace(string(tail)), "\n"))
	lines = lines[max(0, len(lines)-lastLogLines):]
	return fmt.Errorf("%s cannot start; %s ends:\n  %s", p.name, p.path(logFile), strings.Join(lines, "\n  "))
}
