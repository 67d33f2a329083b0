// Package powercut is a file system that can lose what was never synced.
//
// Files are real, so they outlive kill -9 as they would in the page cache. A sync only notes in a
// journal what is now safe: a file's length, or a folder's entries. Once the process is dead, Cut
// rebuilds the folder from that journal.
package powercut

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Disk is the folder of one simulated disk.
type Disk string

// Root returns the folder whose contents the disk holds.
func (d Disk) Root() string { return filepath.Join(string(d), "files") }

func (d Disk) journal() string { return filepath.Join(string(d), "journal") }
func (d Disk) inodes() string  { return filepath.Join(string(d), "inodes") }

// kept is a hard link that saves a file from a removal that may be undone, and its inode from reuse.
func (d Disk) kept(file inode) string {
	return filepath.Join(d.inodes(), strconv.FormatUint(uint64(file), 10))
}

func (d Disk) keep(path string, file inode) error {
	if err := os.Link(path, d.kept(file)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

type inode uint64

// subfolder stands in a listing for any folder.
const subfolder inode = 0

func inodeOf(info fs.FileInfo) inode { return inode(info.Sys().(*syscall.Stat_t).Ino) }

type listing map[string]inode

// list reads a folder, and keeps each of its files.
func (d Disk) list(folder string) (listing, error) {
	entries, err := os.ReadDir(folder)
	found := listing{}
	for _, entry := range entries {
		info, failure := entry.Info()
		if entry.IsDir() {
			found[entry.Name()] = subfolder
		} else if failure == nil {
			found[entry.Name()] = inodeOf(info)
			failure = d.keep(filepath.Join(folder, entry.Name()), inodeOf(info))
		}
		err = errors.Join(err, failure)
	}
	return found, err
}

// entry is one sync: of a folder, or else of a file.
type entry struct {
	Folder  string  `json:",omitempty"`
	Entries listing `json:",omitempty"`
	File    inode   `json:",omitempty"`
	Size    int64   `json:",omitempty"`
}

type fileSystem struct {
	vfs.FS
	disk Disk
	// mu orders the journal, and keeps folders still while they are listed.
	mu      sync.Mutex
	journal *json.Encoder
}

// Mount returns the file system for paths under Root. It lasts as long as the process.
func (d Disk) Mount() (vfs.FS, error) {
	if err := errors.Join(os.MkdirAll(d.Root(), 0o700), os.MkdirAll(d.inodes(), 0o700)); err != nil {
		return nil, err
	}
	journal, err := os.OpenFile(d.journal(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	_, err = journal.WriteString("\n") // a kill may have torn the last line
	return &fileSystem{FS: vfs.Default, disk: d, journal: json.NewEncoder(journal)}, err
}

func (f *fileSystem) locked(change func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return change()
}

func (f *fileSystem) Create(name string, category vfs.DiskWriteCategory) (created vfs.File, _ error) {
	err := f.locked(func() error {
		raw, err := f.FS.Create(name, category)
		if err != nil {
			return err
		}
		created, err = f.track(name, raw)
		return err
	})
	return created, err
}

// Open tracks the file too, since Pebble syncs what it ingests through a handle for reading.
func (f *fileSystem) Open(name string, options ...vfs.OpenOption) (opened vfs.File, _ error) {
	err := f.locked(func() error {
		raw, err := f.FS.Open(name, options...)
		if err != nil {
			return err
		}
		opened, err = f.track(name, raw)
		return err
	})
	return opened, err
}

func (f *fileSystem) OpenDir(name string) (vfs.File, error) { return f.Open(name) }

func (f *fileSystem) track(name string, raw vfs.File) (vfs.File, error) {
	info, err := os.Stat(name)
	if err == nil && !info.IsDir() {
		err = f.disk.keep(name, inodeOf(info))
	}
	if err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	return &file{raw, f, filepath.Clean(name), info}, nil
}

// ReuseForWrite declines to reuse, as vfs allows. So files only grow, and a length says what is safe.
func (f *fileSystem) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if err := f.Remove(old); err != nil {
		return nil, err
	}
	return f.Create(name, category)
}

func (f *fileSystem) OpenReadWrite(string, vfs.DiskWriteCategory, ...vfs.OpenOption) (vfs.File, error) {
	return nil, errors.ErrUnsupported
}

func (f *fileSystem) Remove(name string) error {
	return f.locked(func() error { return f.FS.Remove(name) })
}

func (f *fileSystem) RemoveAll(name string) error {
	return f.locked(func() error { return f.FS.RemoveAll(name) })
}

func (f *fileSystem) Rename(old, name string) error {
	return f.locked(func() error { return f.FS.Rename(old, name) })
}

type file struct {
	vfs.File
	fs     *fileSystem
	path   string
	opened fs.FileInfo
}

func (f *file) Sync() error {
	return f.fs.locked(func() error {
		if f.opened.IsDir() {
			entries, err := f.fs.disk.list(f.path)
			if err != nil {
				return err
			}
			return f.fs.journal.Encode(entry{Folder: f.path, Entries: entries})
		}
		info, err := f.Stat()
		if err != nil {
			return err
		}
		return f.fs.journal.Encode(entry{File: inodeOf(f.opened), Size: info.Size()})
	})
}

func (f *file) SyncData() error { return f.Sync() }

// SyncTo only starts writeback on Linux, and promises nothing.
func (*file) SyncTo(int64) (fullSync bool, _ error) { return false, nil }

func (*file) Preallocate(int64, int64) error     { return nil }
func (*file) WriteAt([]byte, int64) (int, error) { return 0, errors.ErrUnsupported }
