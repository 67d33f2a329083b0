package consensus

import (
	"crypto/rand"
	"encoding/binary"
	"errors"

	"github.com/cockroachdb/pebble/v2"
	"github.com/hashicorp/raft"
	"github.com/vmihailenco/msgpack/v5"

	"ampsim/internal/kv"
)

// Raft's stock stores open files behind the node's file system, so these are written over Pebble.
// Every write is synced.
const (
	logPrefix    = "log/"
	stablePrefix = "stable/"
	snapshotKey  = "snapshot"
)

// logStore is Raft's LogStore and StableStore.
type logStore struct{ db *pebble.DB }

type storedLog struct {
	Term uint64       `msgpack:"term"`
	Type raft.LogType `msgpack:"type"`
	Data []byte       `msgpack:"data"`
}

func logKey(index uint64) []byte { return binary.BigEndian.AppendUint64([]byte(logPrefix), index) }

// prepare returns the id of the store's disk, which a new store is given.
func (s logStore) prepare() (string, error) {
	const diskKey, termKey = "Disk", "CurrentTerm"
	disk, err := s.Get([]byte(diskKey))
	if err == nil && disk == nil {
		disk = []byte(rand.Text())
		err = s.Set([]byte(diskKey), disk)
	}
	last, lastErr := s.LastIndex()
	term, termErr := s.GetUint64([]byte(termKey))
	if err = errors.Join(err, lastErr, termErr); err == nil && term == 1 && last == 0 {
		// A founding was cut short between its two writes, and Raft would refuse to do it again.
		err = s.SetUint64([]byte(termKey), 0)
	}
	return string(disk), err
}

func (s logStore) FirstIndex() (uint64, error) { return s.edge((*pebble.Iterator).First) }
func (s logStore) LastIndex() (uint64, error)  { return s.edge((*pebble.Iterator).Last) }

func (s logStore) edge(move func(*pebble.Iterator) bool) (index uint64, err error) {
	iter, err := s.db.NewIter(kv.Prefix([]byte(logPrefix)))
	if err != nil {
		return 0, err
	}
	if move(iter) {
		index = binary.BigEndian.Uint64(iter.Key()[len(logPrefix):])
	}
	return index, iter.Close()
}

func (s logStore) GetLog(index uint64, log *raft.Log) error {
	value, err := kv.Get(s.db, logKey(index))
	if err != nil {
		return err
	}
	if value == nil {
		return raft.ErrLogNotFound
	}
	var stored storedLog
	err = msgpack.Unmarshal(value, &stored)
	*log = raft.Log{Index: index, Term: stored.Term, Type: stored.Type, Data: stored.Data}
	return err
}

func (s logStore) StoreLog(log *raft.Log) error { return s.StoreLogs([]*raft.Log{log}) }

func (s logStore) StoreLogs(logs []*raft.Log) error {
	batch := s.db.NewBatch()
	defer batch.Close()
	for _, log := range logs {
		value, err := msgpack.Marshal(storedLog{log.Term, log.Type, log.Data})
		if err := errors.Join(err, batch.Set(logKey(log.Index), value, nil)); err != nil {
			return err
		}
	}
	return batch.Commit(pebble.Sync)
}

func (s logStore) DeleteRange(first, last uint64) error {
	return s.db.DeleteRange(logKey(first), logKey(last+1), pebble.Sync)
}

func (s logStore) Set(key, value []byte) error {
	return s.db.Set(append([]byte(stablePrefix), key...), value, pebble.Sync)
}

// Get returns nothing, and no error, for a missing key.
func (s logStore) Get(key []byte) ([]byte, error) {
	return kv.Get(s.db, append([]byte(stablePrefix), key...))
}

func (s logStore) SetUint64(key []byte, value uint64) error {
	return s.Set(key, binary.BigEndian.AppendUint64(nil, value))
}

func (s logStore) GetUint64(key []byte) (uint64, error) {
	value, err := s.Get(key)
	if value == nil {
		return 0, err
	}
	return binary.BigEndian.Uint64(value), nil
}
