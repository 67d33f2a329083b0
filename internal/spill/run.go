package spill

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	runBuffer = 32 << 10
	// The bounds on the runs that one merge reads.
	minFanIn, maxFanIn = 4, 64
)

// run is a file of sorted records, each after the uint32 sizes of its key and value.
type run struct {
	space   Space
	path    string
	created bool
	unread  int
	file    vfs.File
	reader  *bufio.Reader
	sizes   [8]byte
	record  []byte
}

func (r *run) write(records Stream) (err error) {
	var file vfs.File
	if r.path, file, err = r.space.create(); err != nil {
		return err
	}
	r.created = true
	defer func() { err = explain(errors.Join(err, file.Close())) }()
	w := bufio.NewWriterSize(file, runBuffer)
	var encoded []byte // a copy, since a vfs.File may change what it is given
	for ; ; r.unread++ {
		record, err := records()
		if errors.Is(err, io.EOF) {
			return w.Flush()
		} else if err != nil {
			return err
		}
		encoded = binary.LittleEndian.AppendUint32(encoded[:0], uint32(len(record.Key)))
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(len(record.Value)))
		encoded = append(append(encoded, record.Key...), record.Value...)
		if _, err := w.Write(encoded); err != nil {
			return err
		}
	}
}

// next is the run's Stream.
func (r *run) next() (Record, error) {
	if r.unread == 0 {
		return Record{}, io.EOF
	}
	if r.file == nil {
		file, err := r.space.FS.Open(r.path)
		if err != nil {
			return Record{}, err
		}
		r.file, r.reader = file, bufio.NewReaderSize(file, runBuffer)
	}
	if err := r.fill(r.sizes[:]); err != nil {
		return Record{}, err
	}
	keySize := int(binary.LittleEndian.Uint32(r.sizes[:]))
	size := keySize + int(binary.LittleEndian.Uint32(r.sizes[4:]))
	r.record = slices.Grow(r.record[:0], size)[:size]
	r.unread--
	return Record{r.record[:keySize], r.record[keySize:]}, r.fill(r.record)
}

// fill never returns io.EOF, which would pass for the end of the records.
func (r *run) fill(buf []byte) error {
	_, err := io.ReadFull(r.reader, buf)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", r.path, io.ErrUnexpectedEOF)
	}
	return err
}

func (r *run) remove() (err error) {
	if r.file != nil {
		err = r.file.Close()
	}
	if r.created {
		err = errors.Join(err, r.space.FS.Remove(r.path))
	}
	*r = run{}
	return err
}
