package local

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// pollInterval paces every wait for another process. What it polls is cheap.
const pollInterval = 4 * time.Millisecond

// lock is an open file on which to take an fcntl lock. Unless it is closed, the lock lasts as long
// as the process. Closing any descriptor of the file drops it, so a holder never asks for holderOf.
type lock int

func openLock(path string) (lock, error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_CREAT|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return lock(fd), nil
}

type lockMode int16

const (
	shared    lockMode = unix.F_RDLCK
	exclusive lockMode = unix.F_WRLCK
)

func (l lock) try(mode lockMode) (taken bool, err error) {
	err = unix.FcntlFlock(uintptr(l), unix.F_SETLK, &unix.Flock_t{Type: int16(mode)})
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return false, nil
	}
	return err == nil, err
}

func (l lock) close() { _ = unix.Close(int(l)) }

// isAt reports whether path still names the locked file.
func (l lock) isAt(path string) bool {
	var held, named unix.Stat_t
	return unix.Fstat(int(l), &held) == nil && unix.Stat(path, &named) == nil && held.Dev == named.Dev && held.Ino == named.Ino
}

// awaitLock takes the lock on a file as soon as it is free.
func awaitLock(ctx context.Context, path string, mode lockMode) (lock, error) {
	l, err := openLock(path)
	if err != nil {
		return 0, err
	}
	if err = poll(ctx, pollInterval, func() (bool, error) { return l.try(mode) }); err != nil {
		l.close()
	}
	return l, err
}

// holderOf returns the process that has locked a file, or 0.
func holderOf(path string) int {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0
	}
	defer lock(fd).close()
	probe := unix.Flock_t{Type: unix.F_WRLCK}
	if unix.FcntlFlock(uintptr(fd), unix.F_GETLK, &probe) != nil || probe.Type == unix.F_UNLCK {
		return 0
	}
	return max(0, int(probe.Pid))
}

// poll calls check until it is done or fails, or ctx ends.
func poll(ctx context.Context, interval time.Duration, check func() (done bool, err error)) error {
	for {
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(interval):
		}
	}
}
