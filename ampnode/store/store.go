// Package store keeps an AMP's tables in Pebble. Every change is first staged, which makes it durable
// and invisible, and is then published or discarded whole.
package store

import (
	"context"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/vmihailenco/msgpack/v5"

	"ampsim/ampnode/disk"
	"ampsim/internal/catalog"
	"ampsim/internal/kv"
)

const (
	tablesDir = "tables"
	stagedDir = "staged"
)

// Store is safe for concurrent use. Its callers' locks keep two changes from writing the same row.
type Store struct {
	disk       *disk.Disk
	db         *pebble.DB
	options    *pebble.Options
	blockSize  int
	publishing sync.Mutex
	workspaces atomic.Uint64
}

// Open opens or makes the store in an AMP's folder.
func Open(d *disk.Disk) (*Store, error) {
	options := &pebble.Options{FS: d.FS, FlushDelayDeleteRange: 10 * time.Second}
	// Compressed rows take a third longer to scan.
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	options.Levels[0].BlockSize = readSize // the other levels follow
	options.EnsureDefaults()
	db, err := kv.Open(d.Path(tablesDir), options)
	if err != nil {
		return nil, err
	}
	work := prefix{workKeys}.span()
	if err := errors.Join(d.MakeDir(stagedDir), db.DeleteRange(work.Start, work.End, pebble.NoSync)); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{disk: d, db: db, options: options, blockSize: blockSize}, nil
}

// Close closes the store. Every Cursor and Change has ended.
func (s *Store) Close() error { return kv.Close(s.db) }

// Header says whose store this is.
type Header struct {
	// Disk is chosen at random when the store is made.
	Disk    string `msgpack:"disk"`
	Cluster string `msgpack:"cluster"`
	AMP     int    `msgpack:"amp"`
	// Epoch is the last that the AMP settled in.
	Epoch uint64 `msgpack:"epoch"`
}

// Header returns the zero Header in a new store.
func (s *Store) Header() (h Header, err error) {
	_, err = s.load([]byte{headerKeys}, &h)
	return h, err
}

// SetHeader replaces the header, durably.
func (s *Store) SetHeader(h Header) error { return s.save([]byte{headerKeys}, h) }

// Stats is the size of a Slice. It changes in the same write as the rows.
type Stats struct {
	Rows  int64 `msgpack:"rows"`
	Bytes int64 `msgpack:"bytes"`
}

func (s Stats) plus(delta Stats) Stats { return Stats{s.Rows + delta.Rows, s.Bytes + delta.Bytes} }

// count adds or removes a row, unless its size is 0. An index entry counts only as bytes.
func (s *Stats) count(id catalog.RowID, size int, sign int64) {
	if s.Bytes += sign * int64(size); size > 0 && id.Index() == 0 {
		s.Rows += sign
	}
}

// Stats returns the size of a slice.
func (s *Store) Stats(slice Slice) (stats Stats, err error) {
	_, err = s.load(slice.prefix(statsKeys), &stats)
	return stats, err
}

// Slices lists those that have ever held a row and have not been dropped.
func (s *Store) Slices() (all []Slice, err error) {
	err = s.eachKey(statsKeys, func(key []byte) error {
		all = append(all, Slice{catalog.TableID(binary.BigEndian.Uint64(key)), int(binary.BigEndian.Uint16(key[8:]))})
		return nil
	})
	return all, err
}

// Drop deletes a slice. It need not be durable: Slices lists it until it is.
func (s *Store) Drop(ctx context.Context, slice Slice) error {
	var stats Stats
	if found, err := s.load(slice.prefix(statsKeys), &stats); !found {
		return err
	}
	batch := s.db.NewBatch()
	defer batch.Close()
	blocks, rows := slice.prefix(blockKeys).span(), slice.prefix(rowKeys).span()
	var err error
	if stats.Bytes > smallChange {
		err = s.db.Excise(ctx, blocks) // frees the space now, and not at some compaction
	} else {
		err = batch.DeleteRange(blocks.Start, blocks.End, nil)
	}
	if err := errors.Join(err, batch.DeleteRange(rows.Start, rows.End, nil), batch.Delete(slice.prefix(statsKeys), nil)); err != nil {
		return err
	}
	return batch.Commit(pebble.NoSync)
}

func (s *Store) load(key []byte, value any) (found bool, err error) {
	encoded, err := kv.Get(s.db, key)
	if encoded == nil || err != nil {
		return false, explain(err)
	}
	err = msgpack.Unmarshal(encoded, value)
	return err == nil, err
}

func (s *Store) save(key []byte, value any) error {
	encoded, err := msgpack.Marshal(value)
	if err != nil {
		return err
	}
	return s.db.Set(key, encoded, pebble.Sync)
}

// eachKey passes each key of a kind, less its first byte.
func (s *Store) eachKey(kind byte, each func(key []byte) error) error {
	iter, err := s.db.NewIter(kv.Prefix([]byte{kind}))
	if err != nil {
		return err
	}
	for valid := iter.First(); valid && err == nil; valid = iter.Next() {
		err = each(iter.Key()[1:])
	}
	return errors.Join(err, iter.Close())
}
