package store

import (
	"context"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
)

// stage is the stored form of a change that awaits its verdict: a batch, or files to ingest.
type stage struct {
	Batch []byte   `msgpack:"batch,omitempty"`
	Files []string `msgpack:"files,omitempty"`
	// Cleared is the blocks that go when the files come in.
	Cleared *pebble.KeyRange `msgpack:"cleared,omitempty"`
}

func stageKey(txn string) []byte { return append([]byte{stageKeys}, txn...) }

// Publish makes a staged change visible, durably. With no such stage it does nothing.
func (s *Store) Publish(txn string) error {
	var staged stage
	if found, err := s.load(stageKey(txn), &staged); !found {
		return err
	}
	if staged.Files == nil {
		batch := s.db.NewBatch()
		defer batch.Close()
		if err := batch.SetRepr(staged.Batch); err != nil {
			return err
		}
		return batch.Commit(pebble.Sync)
	}
	paths := make([]string, len(staged.Files))
	for i, name := range staged.Files {
		paths[i] = s.disk.Path(stagedDir, name)
	}
	if staged.Cleared == nil {
		return s.db.Ingest(context.Background(), paths)
	}
	_, err := s.db.IngestAndExcise(context.Background(), paths, nil, nil, *staged.Cleared)
	return err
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

// Settle publishes the staged changes that committed, and discards the rest. No Change is open.
func (s *Store) Settle(committed []string) error {
	var staged []string
	if err := s.eachKey(stageKeys, func(txn []byte) { staged = append(staged, string(txn)) }); err != nil {
		return err
	}
	for _, txn := range staged {
		resolve := s.Discard
		if slices.Contains(committed, txn) {
			resolve = s.Publish
		}
		if err := resolve(txn); err != nil {
			return err
		}
	}
	return s.disk.Sweep(stagedDir, func(name string) bool { return strings.HasSuffix(name, ".sst") })
}

func (s *Store) removeFiles(names []string) error {
	if len(names) == 0 {
		return nil
	}
	return s.disk.Sweep(stagedDir, func(name string) bool { return slices.Contains(names, name) })
}
