package disk

import (
	"cmp"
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

// Writer fills a File through a Buffer, one half of which is written while the other fills.
// It is Pebble's objstorage.Writable.
type Writer struct {
	file   *File
	buffer Buffer
	// filling is the start of one half.
	filling []byte
	half    int
	// written holds the result of the other half's write, once that has ended.
	written chan error
}

const writerHalf = 1 << 20

// NewWriter makes a file. The caller calls Finish or Abort.
func (d *Disk) NewWriter(path string) (*Writer, error) {
	file, err := d.Create(path)
	if err != nil {
		return nil, err
	}
	buffer, err := NewBuffer(2 * writerHalf)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	w := &Writer{file: file, buffer: buffer, filling: buffer[:0], written: make(chan error, 1)}
	w.written <- nil
	return w, nil
}

func (w *Writer) Write(p []byte) error {
	for len(p) > 0 {
		n := min(len(p), writerHalf-len(w.filling))
		if w.filling, p = append(w.filling, p[:n]...), p[n:]; len(w.filling) == writerHalf {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush starts writing what has been filled, and returns any failure of an earlier write.
func (w *Writer) flush() error {
	full, err := w.filling, <-w.written
	w.half = 1 - w.half
	w.filling = w.buffer[w.half*writerHalf:][:0]
	go func(err error) {
		if err == nil && len(full) > 0 {
			err = w.file.Append(full)
		}
		w.written <- err
	}(err)
	return err
}

// Finish syncs and closes the file.
func (w *Writer) Finish() error {
	defer w.Abort()
	if err := cmp.Or(w.flush(), w.flush()); err != nil { // the second waits for the first
		return err
	}
	return w.file.SyncData()
}

// Abort closes the file, whatever it holds.
func (w *Writer) Abort() {
	if w.buffer != nil {
		<-w.written //nolint:errcheck // the file is given up
		w.buffer.Free()
		w.file.Close()
	}
}
