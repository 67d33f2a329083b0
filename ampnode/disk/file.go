package disk

import (
	"errors"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sys/unix"
)

// Page is the alignment of the memory, offsets and sizes that a File is read and written in.
const Page = 4096

// RoundUp rounds up to a whole number of pages.
func RoundUp(size int) int { return (size + Page - 1) &^ (Page - 1) }

// Buffer is page-aligned memory outside the Go heap, so it goes back to the system when it is freed
// and never raises the garbage collector's target. Only the pages that are touched take up room.
type Buffer []byte

// NewBuffer returns zeroed memory that the caller frees.
func NewBuffer(size int) (Buffer, error) {
	b, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if len(b) > smallPages {
		preferHugePages(b[smallPages:])
	}
	return b, err
}

// smallPages is the start of a Buffer, which is all that a small job touches.
const smallPages = 256 << 10

// Free ends the life of the buffer and of every slice of it.
func (b *Buffer) Free() {
	if *b != nil {
		_ = unix.Munmap(*b)
		*b = nil
	}
}

// File bypasses the page cache where the file system allows. Bulk data is written once and synced
// at once, so caching it would only cost a copy and push out what queries need.
type File struct {
	vfs.File
	disk *Disk
}

// Create makes a file to append to.
func (d *Disk) Create(path string) (*File, error) {
	file, err := d.FS.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, d.explain(err)
	}
	setDirect(file, true)
	return &File{file, d}, nil
}

// Open opens a file to read whole pages into a Buffer.
func (d *Disk) Open(path string) (*File, error) {
	file, err := d.FS.Open(path)
	if err != nil {
		return nil, err
	}
	setDirect(file, true)
	return &File{file, d}, nil
}

// Append writes from the start of a Buffer. Only a file's last write may be a part of a page.
func (f *File) Append(b []byte) error {
	if err := f.disk.CheckRoom(len(b)); err != nil {
		return err
	}
	if len(b)%Page != 0 {
		setDirect(f.File, false)
	}
	_, err := f.Write(b)
	return f.disk.explain(err)
}

// Writer fills a File through a Buffer. It is Pebble's objstorage.Writable.
type Writer struct {
	file   *File
	buffer Buffer
	used   int
}

const writerBuffer = 1 << 20

// NewWriter makes a file. The caller calls Finish or Abort.
func (d *Disk) NewWriter(path string) (*Writer, error) {
	file, err := d.Create(path)
	if err != nil {
		return nil, err
	}
	buffer, err := NewBuffer(writerBuffer)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Writer{file: file, buffer: buffer}, nil
}

func (w *Writer) Write(p []byte) error {
	for len(p) > 0 {
		n := copy(w.buffer[w.used:], p)
		if p, w.used = p[n:], w.used+n; w.used == len(w.buffer) {
			w.used = 0
			if err := w.file.Append(w.buffer); err != nil {
				return err
			}
		}
	}
	return nil
}

// Finish syncs and closes the file.
func (w *Writer) Finish() error {
	defer w.Abort()
	if err := w.file.Append(w.buffer[:w.used]); err != nil {
		return err
	}
	return w.file.SyncData()
}

// Abort closes the file, whatever it holds.
func (w *Writer) Abort() {
	if w.buffer != nil {
		w.buffer.Free()
		w.file.Close()
	}
}
