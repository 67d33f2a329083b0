package rig

import (
	"io/fs"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// disk adds the points around each sync, and runs out of room when it is told to.
type disk struct {
	vfs.FS
	node *node
}

// short reports whether the disk has no more room than the given amount.
func (n *node) short(space Space) bool {
	order := n.order.Load()
	if order.Space >= space {
		n.feel(order, OnDisk)
	}
	return order.Space >= space
}

func (d disk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	const size = 1 << 40
	if d.node.short(BelowReserve) {
		return vfs.DiskUsage{TotalBytes: size, UsedBytes: size}, nil
	}
	return vfs.DiskUsage{TotalBytes: size, AvailBytes: size}, nil
}

func (d disk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if d.node.short(Exhausted) {
		return nil, &fs.PathError{Op: "create", Path: name, Err: syscall.ENOSPC}
	}
	return d.watch(name, false)(d.FS.Create(name, category))
}

func (d disk) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return d.watch(name, false)(d.FS.ReuseForWrite(old, name, category))
}

func (d disk) OpenDir(name string) (vfs.File, error) { return d.watch(name, true)(d.FS.OpenDir(name)) }

func (d disk) watch(path string, isFolder bool) func(vfs.File, error) (vfs.File, error) {
	return func(raw vfs.File, err error) (vfs.File, error) {
		if err != nil {
			return nil, err
		}
		return &file{raw, d.node, path, around(d.node.Who, "sync", string(kindOf(path, isFolder)))}, nil
	}
}

type file struct {
	vfs.File
	node   *node
	path   string
	points pair
}

func (f *file) Write(p []byte) (int, error) {
	if len(p) == 0 || !f.node.short(Exhausted) {
		return f.File.Write(p)
	}
	written, _ := f.File.Write(p[:len(p)/2])
	return written, &fs.PathError{Op: "write", Path: f.path, Err: syscall.ENOSPC}
}

func (f *file) Sync() error {
	f.node.reach(f.points.before)
	defer f.node.reach(f.points.after)
	if f.node.order.Load().Plant == SkippedSync {
		return nil
	}
	return f.File.Sync()
}

func (f *file) SyncData() error { return f.Sync() }
