package consensus

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/hashicorp/raft"
	"github.com/vmihailenco/msgpack/v5"

	"ampsim/bynet"
	"ampsim/coordinator/state"
)

// entry is one command in the log.
type entry struct {
	Epoch  bynet.Epoch  `msgpack:"epoch"`
	Change *state.State `msgpack:"change"`
}

var errOldEpoch = errors.New("the cluster has moved to a new epoch")

// machine is Raft's state machine.
type machine struct{ state atomic.Pointer[state.State] }

func newMachine() *machine {
	m := new(machine)
	m.state.Store(new(state.State))
	return m
}

func (m *machine) Apply(log *raft.Log) any {
	var e entry
	if err := msgpack.Unmarshal(log.Data, &e); err != nil {
		panic(fmt.Sprintf("cannot decode Raft entry %d: %v", log.Index, err))
	}
	current := m.state.Load()
	if e.Epoch != current.Epoch() {
		return errOldEpoch
	}
	m.state.Store(current.With(e.Change))
	return nil
}

func (m *machine) Snapshot() (raft.FSMSnapshot, error) { return snapshot{m.state.Load()}, nil }

func (m *machine) Restore(from io.ReadCloser) error {
	restored := new(state.State)
	if err := msgpack.NewDecoder(from).Decode(restored); err != nil {
		return err
	}
	m.state.Store(restored)
	return nil
}

type snapshot struct{ state *state.State }

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	return msgpack.NewEncoder(sink).Encode(s.state)
}

func (snapshot) Release() {}
