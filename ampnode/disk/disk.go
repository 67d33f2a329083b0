// Package disk is an AMP's folder as its bulk writers see it: a reserve of free space, an optional
// simulated speed, and files that bypass the page cache.
package disk

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/dustin/go-humanize"

	"ampsim/internal/dberr"
)

// Disk is one AMP's folder.
type Disk struct {
	FS  vfs.FS
	Dir string
	// Speed is the simulated bytes a second, or 0.
	Speed int64
	// Reserve is the free space below which nothing more is spooled or staged.
	Reserve int64

	mu        sync.Mutex
	busyUntil time.Time
}

// Path returns a path inside the folder.
func (d *Disk) Path(elements ...string) string {
	return d.FS.PathJoin(append([]string{d.Dir}, elements...)...)
}

// MakeDir makes a folder inside the AMP's, durably.
func (d *Disk) MakeDir(name string) error {
	if err := d.FS.MkdirAll(d.Path(name), 0o700); err != nil {
		return err
	}
	return d.SyncDir("")
}

// SyncDir makes a folder's entries durable.
func (d *Disk) SyncDir(name string) error {
	dir, err := d.FS.OpenDir(d.Path(name))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Sweep removes the files of a folder for which doomed is true.
func (d *Disk) Sweep(dir string, doomed func(name string) bool) error {
	names, err := d.FS.List(d.Path(dir))
	for _, name := range names {
		if doomed(name) {
			if failure := d.remove(d.Path(dir, name)); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}

// remove does not wait for the file's blocks to be freed, which happens when it is last closed.
func (d *Disk) remove(path string) error {
	if file, err := d.FS.Open(path); err == nil {
		defer func() { go file.Close() }()
	}
	return d.FS.RemoveAll(path)
}

// Charge takes as long as the simulated disk would to write so many bytes. An idle disk earns no burst.
func (d *Disk) Charge(ctx context.Context, bytes int64) error {
	if d.Speed == 0 {
		return ctx.Err()
	}
	// A sleep overshoots. A writer that comes back within this long has not left the disk idle.
	const grace = 2 * time.Millisecond
	d.mu.Lock()
	if now := time.Now(); d.busyUntil.Add(grace).Before(now) {
		d.busyUntil = now
	}
	cost := time.Duration(float64(bytes) / float64(d.Speed) * float64(time.Second))
	d.busyUntil = d.busyUntil.Add(cost)
	done := time.After(time.Until(d.busyUntil))
	d.mu.Unlock()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		d.mu.Lock()
		defer d.mu.Unlock()
		d.busyUntil = d.busyUntil.Add(-cost)
		return ctx.Err()
	}
}

// CheckRoom refuses a write that would eat into the reserve.
func (d *Disk) CheckRoom(bytes int) error {
	usage, err := d.FS.GetDiskUsage(d.Dir)
	if err == nil && int64(usage.AvailBytes)-int64(bytes) < d.Reserve {
		err = syscall.ENOSPC
	}
	return d.explain(err)
}

func (d *Disk) explain(err error) error {
	if !errors.Is(err, syscall.ENOSPC) {
		return err
	}
	return dberr.New(dberr.DatabaseFull, "No more room on the disk of %s, which keeps %s in reserve.", d.Dir, humanize.Bytes(uint64(d.Reserve))).
		WithWayOut("Free some space, or lower the setting disk-reserve, and run this again.")
}
