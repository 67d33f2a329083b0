package consensus

import (
	"bytes"
	"fmt"
	"io"

	"github.com/cockroachdb/pebble/v2"
	"github.com/hashicorp/raft"
	"github.com/vmihailenco/msgpack/v5"

	"ampsim/internal/kv"
)

// snapshotStore is Raft's SnapshotStore. It keeps the latest snapshot, under one key.
type snapshotStore struct{ db *pebble.DB }

type storedSnapshot struct {
	Index        uint64 `msgpack:"index"`
	Term         uint64 `msgpack:"term"`
	Members      []byte `msgpack:"members"`
	MembersIndex uint64 `msgpack:"members_index"`
	State        []byte `msgpack:"state"`
}

func (s *storedSnapshot) ID() string { return fmt.Sprintf("%d-%d", s.Term, s.Index) }

func (s *storedSnapshot) meta() *raft.SnapshotMeta {
	return &raft.SnapshotMeta{
		Version: 1, ID: s.ID(), Index: s.Index, Term: s.Term, Size: int64(len(s.State)),
		Configuration: raft.DecodeConfiguration(s.Members), ConfigurationIndex: s.MembersIndex,
	}
}

func (s snapshotStore) latest() (stored *storedSnapshot, err error) {
	value, err := kv.Get(s.db, []byte(snapshotKey))
	if value != nil {
		err = msgpack.Unmarshal(value, &stored)
	}
	return stored, err
}

func (s snapshotStore) List() ([]*raft.SnapshotMeta, error) {
	stored, err := s.latest()
	if stored == nil || err != nil {
		return nil, err
	}
	return []*raft.SnapshotMeta{stored.meta()}, nil
}

func (s snapshotStore) Open(id string) (*raft.SnapshotMeta, io.ReadCloser, error) {
	stored, err := s.latest()
	if err != nil {
		return nil, nil, err
	}
	if stored == nil || stored.ID() != id {
		return nil, nil, fmt.Errorf("snapshot %s has been replaced", id)
	}
	return stored.meta(), io.NopCloser(bytes.NewReader(stored.State)), nil
}

func (s snapshotStore) Create(_ raft.SnapshotVersion, index, term uint64, members raft.Configuration, membersIndex uint64, _ raft.Transport) (raft.SnapshotSink, error) {
	return &sink{s.db, storedSnapshot{Index: index, Term: term, Members: raft.EncodeConfiguration(members), MembersIndex: membersIndex}}, nil
}

type sink struct {
	db *pebble.DB
	storedSnapshot
}

func (s *sink) Write(p []byte) (int, error) {
	s.State = append(s.State, p...)
	return len(p), nil
}

func (s *sink) Cancel() error { return nil }

func (s *sink) Close() error {
	value, err := msgpack.Marshal(s.storedSnapshot)
	if err != nil {
		return err
	}
	return s.db.Set([]byte(snapshotKey), value, pebble.Sync)
}
