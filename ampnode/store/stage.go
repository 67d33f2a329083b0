package store

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/vmihailenco/msgpack/v5"
)

// stage is the stored form of a change that awaits its verdict: a batch, or files to ingest.
type stage struct {
	Batch     []byte     `msgpack:"batch,omitempty"`
	Files     []string   `msgpack:"files,omitempty"`
	Resizings []resizing `msgpack:"resizings,omitempty"`
}

// resizing is what a change does to a slice's Stats. Changes to other rows may be published before it.
type resizing struct {
	Slice   Slice `msgpack:"slice"`
	Cleared bool  `msgpack:"cleared,omitempty"`
	// Delta is the rows and bytes added, less those removed one by one.
	Delta Stats `msgpack:"delta"`
}

func stageKey(txn string) []byte { return append([]byte{stageKeys}, txn...) }

// Publish makes a staged change visible, durably. The same atomic write deletes the record of the
// stage, and with no such record Publish does nothing: a repeat would overwrite newer rows.
func (s *Store) Publish(txn string) error {
	if err := s.publish(txn); err != nil {
		return err
	}
	return s.db.LogData(nil, pebble.Sync) // outside the lock, so that concurrent syncs are shared
}

func (s *Store) publish(txn string) error {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	var staged stage
	if found, err := s.load(stageKey(txn), &staged); !found {
		return err
	}
	if staged.Files != nil {
		return s.ingest(txn, staged)
	}
	batch := s.db.NewBatch()
	defer batch.Close()
	if err := batch.SetRepr(staged.Batch); err != nil {
		return err
	}
	err := s.resize(staged.Resizings, func(key, value []byte) error { return batch.Set(key, value, nil) })
	if err := errors.Join(err, batch.Delete(stageKey(txn), nil)); err != nil {
		return err
	}
	return batch.Commit(pebble.NoSync)
}

func (s *Store) ingest(txn string, staged stage) error {
	// An ingest does not wait for earlier writes to be durable, and the new Stats build on them.
	if err := s.db.LogData(nil, pebble.Sync); err != nil {
		return err
	}
	paths := []string{s.disk.Path(stagedDir, txn+".last.sst")}
	file, err := s.disk.FS.Create(paths[0], vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	last := s.newSSTable(objstorageprovider.NewFileWritable(file))
	if err := errors.Join(s.resize(staged.Resizings, last.Set), last.Delete(stageKey(txn)), last.Close()); err != nil {
		return err
	}
	for _, name := range staged.Files {
		paths = append(paths, s.disk.Path(stagedDir, name))
	}
	return s.db.Ingest(context.Background(), paths)
}

// resize sets the slices' new Stats, in key order.
func (s *Store) resize(resizings []resizing, set func(key, value []byte) error) error {
	slices.SortFunc(resizings, func(a, b resizing) int { return bytes.Compare(a.Slice.prefix(statsKeys), b.Slice.prefix(statsKeys)) })
	for _, r := range resizings {
		stats, err := s.Stats(r.Slice)
		if err != nil {
			return err
		}
		if r.Cleared {
			stats = Stats{}
		}
		value, err := msgpack.Marshal(stats.plus(r.Delta))
		if err := errors.Join(err, set(r.Slice.prefix(statsKeys), value)); err != nil {
			return err
		}
	}
	return nil
}

// Discard forgets a staged change. With no such stage it does nothing.
func (s *Store) Discard(txn string) error {
	var staged stage
	if found, err := s.load(stageKey(txn), &staged); !found {
		return err
	}
	if err := s.db.Delete(stageKey(txn), pebble.Sync); err != nil {
		return err
	}
	return s.removeFiles(staged.Files)
}

// Settle publishes the staged changes that committed, and discards the rest.
// No Change or Workspace is open.
func (s *Store) Settle(committed []string) error {
	for _, txn := range committed {
		if err := s.Publish(txn); err != nil {
			return err
		}
	}
	if err := s.eachKey(stageKeys, func(txn []byte) error { return s.Discard(string(txn)) }); err != nil {
		return err
	}
	return s.disk.Sweep(stagedDir, func(string) bool { return true })
}

func (s *Store) removeFiles(names []string) error {
	if len(names) == 0 {
		return nil
	}
	return s.disk.Sweep(stagedDir, func(name string) bool { return slices.Contains(names, name) })
}
