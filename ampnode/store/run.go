package store

import (
	"cmp"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
)

const (
	// A change of up to smallChange bytes is published as a batch, and a larger one as sstables.
	smallChange = 256 << 10
	fileSize    = 64 << 20
)

// run is writes in key order. They gather in a batch until the change turns out to be large, and from
// then on go to sstables. The runs of one change do not overlap, as an ingest requires.
type run struct {
	change  *Change
	batch   pebble.Batch
	file    *sstable.Writer
	written int
}

func (r *run) write(kind pebble.InternalKeyKind, key, value []byte) error {
	c := r.change
	c.size += len(key) + len(value)
	if c.large = c.large || c.size > smallChange; c.large {
		if err := r.drain(); err != nil {
			return err
		}
		return r.writeToFile(kind, key, value)
	}
	switch kind {
	case pebble.InternalKeyKindRangeDelete:
		return r.batch.DeleteRange(key, value, nil)
	case pebble.InternalKeyKindDelete:
		return r.batch.Delete(key, nil)
	default:
		return r.batch.Set(key, value, nil)
	}
}

// drain moves the batch's writes to a file.
func (r *run) drain() error {
	if r.batch.Empty() {
		return nil
	}
	defer r.batch.Reset()
	for writes := r.batch.Reader(); ; {
		kind, key, value, ok, err := writes.Next()
		if ok {
			err = r.writeToFile(kind, key, value)
		}
		if !ok || err != nil {
			return err
		}
	}
}

func (r *run) writeToFile(kind pebble.InternalKeyKind, key, value []byte) error {
	if r.file == nil {
		if err := r.startFile(); err != nil {
			return err
		}
	}
	switch kind {
	case pebble.InternalKeyKindRangeDelete:
		return r.file.DeleteRange(key, value)
	case pebble.InternalKeyKindDelete:
		return r.file.Delete(key)
	}
	if err := r.file.Set(key, value); err != nil {
		return err
	}
	// The tail stays one file, since its range deletion would overlap a second.
	if r.written += len(value); r.written > fileSize && key[0] == blockKeys {
		return r.endFile()
	}
	return nil
}

func (r *run) startFile() error {
	c, s := r.change, r.change.store
	name := fmt.Sprintf("%s.%d.sst", c.txn, len(c.stage.Files))
	file, err := s.disk.NewWriter(s.disk.Path(stagedDir, name))
	if err != nil {
		return err
	}
	c.stage.Files = append(c.stage.Files, name)
	// Not the lowest level, for which Pebble writes deletions as obsolete, and then hides them.
	options := s.options.MakeWriterOptions(0, s.db.TableFormat())
	options.Compression = sstable.NoCompression
	r.file, r.written = sstable.NewWriter(file, options), 0
	return nil
}

func (r *run) endFile() (err error) {
	if r.file != nil {
		err, r.file = r.file.Close(), nil
	}
	return err
}

func (r *run) finish() error { return cmp.Or(r.drain(), r.endFile()) }

func (r *run) abandon() { _ = r.endFile() }
