// Package store keeps an AMP's tables in Pebble. Every change is first staged, which makes it durable
// and invisible, and is then published or discarded whole.
package store

import (
	"context"
	"encoding/binary"
	"errors"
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

// Store is safe for concurrent use, as long as no two changes to one table are open or staged at once.
type Store struct {
	disk      *disk.Disk
	db        *pebble.DB
	options   *pebble.Options
	blockSize int
}

// Open opens or makes the store in an AMP's folder.
func Open(d *disk.Disk) (*Store, error) {
	if err := d.MakeDir(stagedDir); err != nil {
		return nil, err
	}
	options := &pebble.Options{FS: d.FS, FlushDelayDeleteRange: 10 * time.Second}
	options.EnsureDefaults()
	db, err := kv.Open(d.Path(tablesDir), options)
	if err != nil {
		return nil, err
	}
	return &Store{disk: d, db: db, options: options, blockSize: blockSize}, nil
}

// Close closes the store. Every Cursor and Change has ended.
func (s *Store) Close() error { return s.db.Close() }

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

// Stats is the size of a Copy. It changes in the same write as the rows.
type Stats struct {
	Rows  int64 `msgpack:"rows"`
	Bytes int64 `msgpack:"bytes"`
}

// Stats returns the size of a copy.
func (s *Store) Stats(c Copy) (stats Stats, err error) {
	_, err = s.load(c.prefix(nil, statsKeys), &stats)
	return stats, err
}

// Copies lists the copies that have ever held a row and have not been dropped.
func (s *Store) Copies() (copies []Copy, err error) {
	err = s.eachKey(statsKeys, func(key []byte) {
		copies = append(copies, Copy{catalog.TableID(binary.BigEndian.Uint64(key)), int(binary.BigEndian.Uint16(key[8:]))})
	})
	return copies, err
}

// Drop deletes a copy. It need not be durable: Copies lists it until it is.
func (s *Store) Drop(ctx context.Context, c Copy) error {
	var stats Stats
	if found, err := s.load(c.prefix(nil, statsKeys), &stats); !found {
		return err
	}
	batch := s.db.NewBatch()
	defer batch.Close()
	blocks, rows := span(c, blockKeys), span(c, rowKeys)
	var err error
	if stats.Bytes > smallChange {
		err = s.db.Excise(ctx, blocks) // frees the space now, and not at some compaction
	} else {
		err = batch.DeleteRange(blocks.Start, blocks.End, nil)
	}
	if err := errors.Join(err, batch.DeleteRange(rows.Start, rows.End, nil), batch.Delete(c.prefix(nil, statsKeys), nil)); err != nil {
		return err
	}
	return batch.Commit(pebble.NoSync)
}

func span(c Copy, kind byte) pebble.KeyRange {
	bounds := kv.Prefix(c.prefix(nil, kind))
	return pebble.KeyRange{Start: bounds.LowerBound, End: bounds.UpperBound}
}

func (s *Store) load(key []byte, value any) (found bool, err error) {
	encoded, err := kv.Get(s.db, key)
	if encoded == nil || err != nil {
		return false, err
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
func (s *Store) eachKey(kind byte, each func(key []byte)) error {
	iter, err := s.db.NewIter(kv.Prefix([]byte{kind}))
	if err != nil {
		return err
	}
	for valid := iter.First(); valid; valid = iter.Next() {
		each(iter.Key()[1:])
	}
	return iter.Close()
}
