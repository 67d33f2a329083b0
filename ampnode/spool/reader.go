package spool

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"ampsim/ampnode/disk"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
)

// Reader reads the entries that a job's segments cover.
type Reader struct {
	files   []*disk.File
	stripes []*stripe
	buffer  disk.Buffer
	budget  int
}

type stripe struct {
	header
	file    *disk.File
	name    string
	offset  int64
	through ledger.Position
}

// Open reads the stripes' headers.
func Open(d *disk.Disk, job ledger.JobID, spool ledger.Spool) (_ *Reader, err error) {
	r := &Reader{budget: sortBudget}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	if r.buffer, err = disk.NewBuffer(2 * sortBudget); err != nil {
		return nil, err
	}
	for _, segment := range spool.Segments {
		if segment.Size == 0 {
			continue
		}
		path := d.Path(Dir, fileName(job, segment.Attempt, spool.Copy.Slice))
		file, err := d.Open(path)
		if err != nil {
			return nil, unreadable(path, err)
		}
		r.files = append(r.files, file)
		for offset := int64(0); offset < segment.Size; {
			s := &stripe{file: file, name: path, offset: offset, through: segment.Through}
			if _, err := file.ReadAt(r.buffer[:disk.Page], offset); err != nil {
				return nil, unreadable(path, err)
			}
			if !s.decode(r.buffer) {
				return nil, s.corrupt()
			}
			r.stripes = append(r.stripes, s)
			offset += int64(disk.RoundUp(int(s.Bounds[buckets])))
		}
	}
	return r, nil
}

// Close frees the reader, and the rows that it returned.
func (r *Reader) Close() {
	r.buffer.Free()
	for _, file := range r.files {
		file.Close()
	}
}

func (s *stripe) corrupt() error {
	return dberr.New(dberr.Corrupt, "%s is corrupt: the stripe at byte %d fails its checksum.", s.name, s.offset)
}

// unreadable takes a file that is missing or short for a corrupt one: a checkpoint says that it was synced.
func unreadable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.EOF) {
		return dberr.New(dberr.Corrupt, "%s is corrupt: %v.", path, err)
	}
	return fmt.Errorf("reading %s: %w", path, err)
}

// pages returns the whole pages that hold the buckets from lo up to hi.
func (s *stripe) pages(lo, hi int) (start, size int) {
	if s.Bounds[lo] == s.Bounds[hi] {
		return 0, 0
	}
	start = int(s.Bounds[lo]) &^ (disk.Page - 1)
	return start, disk.RoundUp(int(s.Bounds[hi])) - start
}

// piece is a stripe's pages in the reader's buffer. A stripe offset plus shift is a buffer offset.
type piece struct {
	*stripe
	shift int
}

// read puts the buckets from lo up to hi at a page boundary of the buffer.
func (r *Reader) read(s *stripe, lo, hi, at int) (piece, int, error) {
	start, size := s.pages(lo, hi)
	if size > 0 {
		if _, err := s.file.ReadAt(r.buffer[at:at+size], s.offset+int64(start)); err != nil {
			return piece{}, 0, unreadable(s.name, err)
		}
	}
	return piece{s, at - start}, at + size, nil
}

// bucket checks one bucket of a piece, and returns where it lies in the buffer.
func (r *Reader) bucket(p piece, b int) (start, end int, err error) {
	if p.Bounds[b] == p.Bounds[b+1] {
		return 0, 0, nil
	}
	start, end = int(p.Bounds[b])+p.shift, int(p.Bounds[b+1])+p.shift
	if checksum(r.buffer[start:end]) != p.Sums[b] {
		return 0, 0, p.corrupt()
	}
	return start, end, nil
}

// Stream is one bucket's entries in the order that they came. A Reader serves one at a time.
type Stream struct {
	reader  *Reader
	bucket  int
	stripes []*stripe
	through ledger.Position
	rest    []byte
}

// Errors returns the rows of error table 1.
func (r *Reader) Errors() *Stream { return r.stream(errorBucket) }

// Rejects returns the rows of the rejects table.
func (r *Reader) Rejects() *Stream { return r.stream(rejectBucket) }

// Unkeyed returns the table rows whose key is 0, as a NoPI table's all are.
func (r *Reader) Unkeyed() *Stream { return r.stream(0) }

func (r *Reader) stream(bucket int) *Stream {
	return &Stream{reader: r, bucket: bucket, stripes: r.stripes}
}

// Next returns the next entry's row, or io.EOF.
func (s *Stream) Next() (row.Row, error) {
	e, err := s.NextEntry()
	return e.Row, err
}

// NextEntry returns the next entry, or io.EOF.
func (s *Stream) NextEntry() (e Entry, err error) {
	for {
		for len(s.rest) > 0 {
			if e, s.rest = decode(s.rest); e.Position <= s.through {
				return e, nil
			}
		}
		if len(s.stripes) == 0 {
			return Entry{}, io.EOF
		}
		p, _, err := s.reader.read(s.stripes[0], s.bucket, s.bucket+1, 0)
		if err != nil {
			return Entry{}, err
		}
		start, end, err := s.reader.bucket(p, s.bucket)
		if err != nil {
			return Entry{}, err
		}
		s.rest, s.through, s.stripes = s.reader.buffer[start:end], p.through, s.stripes[1:]
	}
}
