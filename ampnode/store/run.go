package store

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage"
	"github.com/cockroachdb/pebble/v2/sstable"
)

const (
	// A change of up to smallChange bytes is published as a batch, and a larger one as sstables.
	smallChange = 256 << 10
	fileSize    = 64 << 20
)

// run is writes in key order, under one prefix. They gather in a batch until the change turns out to
// be large, and from then on go to sstables. These never overlap, as an ingest requires.
type run struct {
	change *Change
	prefix prefix
	// clearFrom is set if the prefix's old keys go. Each file deletes those of its own stretch.
	clearFrom []byte

	batch   pebble.Batch
	file    *sstable.Writer
	written int
}

func (r *run) set(key, value []byte) error {
	if r.change.size += len(key) + len(value); !r.change.large() {
		return r.batch.Set(key, value, nil)
	}
	if err := r.drain(); err != nil {
		return err
	}
	return r.setInFile(key, value)
}

// drain moves the batch's writes to a file.
func (r *run) drain() error {
	if r.batch.Empty() {
		return nil
	}
	defer r.batch.Reset()
	for writes := r.batch.Reader(); ; {
		_, key, value, ok, err := writes.Next()
		if ok {
			err = r.setInFile(key, value)
		}
		if !ok || err != nil {
			return err
		}
	}
}

func (r *run) setInFile(key, value []byte) error {
	if r.written > fileSize {
		if err := r.endFile(slices.Clone(key)); err != nil {
			return err
		}
	}
	if err := r.ensureFile(); err != nil {
		return err
	}
	r.written += len(key) + len(value)
	return r.file.Set(key, value)
}

func (r *run) ensureFile() error {
	if r.file != nil {
		return nil
	}
	c, s := r.change, r.change.store
	name := fmt.Sprintf("%s.%d.sst", c.txn, len(c.stage.Files))
	file, err := s.disk.NewWriter(s.disk.Path(stagedDir, name))
	if err == nil {
		c.stage.Files, r.file = append(c.stage.Files, name), s.newSSTable(file)
	}
	return err
}

func (s *Store) newSSTable(file objstorage.Writable) *sstable.Writer {
	// Not the lowest level, for which Pebble writes deletions as obsolete, and then hides them.
	return sstable.NewWriter(file, s.options.MakeWriterOptions(0, s.db.TableFormat()))
}

// endFile ends the stretch before a key. A deletion does not touch the keys that are ingested with it.
func (r *run) endFile(before []byte) (err error) {
	if r.clearFrom != nil {
		if err := r.ensureFile(); err != nil {
			return err
		}
		err, r.clearFrom = r.file.DeleteRange(r.clearFrom, before), before
	}
	if r.file != nil {
		r.change.closing.Go(r.file.Close)
		r.file, r.written = nil, 0
	}
	return err
}

func (r *run) finish() error { return cmp.Or(r.drain(), r.endFile(r.prefix.span().End)) }

func (r *run) abandon() {
	if r.file != nil {
		_ = r.file.Close()
	}
}
