package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"ampsim/internal/catalog"
	"ampsim/internal/kv"
	"ampsim/internal/row"
)

// workspaceMemory is how much a workspace holds before it moves its writes to disk.
const workspaceMemory = 1 << 20

// Workspace is one transaction's writes to one slice, in any order and until they are staged. Only its
// own cursors see them, and a crash loses them. It serves one goroutine at a time.
type Workspace struct {
	store  *Store
	slice  Slice
	prefix prefix
	// batch is the writes that are in memory. Reading through it shows the store beneath.
	batch   *pebble.Batch
	spilled bool
	cleared bool
	delta   Stats
	growth  atomic.Int64
	key     []byte
}

// NewWorkspace returns an empty workspace. The caller closes it.
func (s *Store) NewWorkspace(slice Slice) *Workspace {
	w := &Workspace{store: s, slice: slice}
	w.start()
	return w
}

func (w *Workspace) start() {
	w.prefix = binary.BigEndian.AppendUint64([]byte{workKeys}, w.store.workspaces.Add(1))
	w.batch, w.spilled, w.delta = w.store.db.NewIndexedBatch(), false, Stats{}
}

// Growth returns the bytes that the writes add to the slice. Any goroutine may ask.
func (w *Workspace) Growth() int64 { return w.growth.Load() }

// Open is Store.Open, as the transaction sees the slice. The cursor does not see later writes.
func (w *Workspace) Open() (*Cursor, error) {
	if w.cleared {
		return open(w.batch, w.prefix)
	}
	return open(w.batch, w.slice.prefix(blockKeys), w.slice.prefix(rowKeys), w.prefix)
}

// Put writes a row in place of one of oldSize bytes, which is 0 if there is none. An empty row deletes.
func (w *Workspace) Put(id catalog.RowID, oldSize int, r row.Row) error {
	w.delta.count(id, oldSize, -1)
	w.delta.count(id, len(r), 1)
	w.growth.Add(int64(len(r) - oldSize))
	w.key = w.prefix.key(w.key, id)
	if err := w.batch.Set(w.key, r, nil); err != nil || w.batch.Len() < workspaceMemory {
		return err
	}
	// Cursors may be reading the batch, so it is copied, and left to the garbage collector.
	copied := w.store.db.NewBatch()
	defer copied.Close()
	if err := cmp.Or(w.store.disk.CheckRoom(w.batch.Len()), copied.Apply(w.batch, nil)); err != nil {
		return err
	}
	w.batch, w.spilled = w.store.db.NewIndexedBatch(), true
	return copied.Commit(pebble.NoSync)
}

// Clear deletes every row, and returns their size.
func (w *Workspace) Clear() (Stats, error) {
	stats, err := w.Stats()
	err = errors.Join(err, w.Close())
	w.start()
	w.cleared = true
	w.growth.Add(-stats.Bytes)
	return stats, err
}

// Stats returns the size of the slice as the transaction sees it.
func (w *Workspace) Stats() (stats Stats, err error) {
	if !w.cleared {
		stats, err = w.store.Stats(w.slice)
	}
	return stats.plus(w.delta), err
}

// AddTo makes the writes part of a change.
func (w *Workspace) AddTo(change *Change) error {
	part := change.Part(w.slice)
	if w.cleared {
		if err := part.Clear(); err != nil {
			return err
		}
	}
	writes, err := w.batch.NewIter(kv.Prefix(w.prefix))
	if err != nil {
		return err
	}
	for valid := writes.First(); valid && err == nil; valid = writes.Next() {
		if !w.cleared {
			err = part.put(idOf(writes.Key()), writes.Value())
		} else if len(writes.Value()) > 0 { // with nothing beneath them, the rows can be packed as a load's are
			err = part.AppendAt(idOf(writes.Key()), writes.Value())
		}
	}
	part.Delta = w.delta
	return errors.Join(err, writes.Close())
}

// Close forgets the writes.
func (w *Workspace) Close() error {
	if span := w.prefix.span(); w.spilled {
		return w.store.db.DeleteRange(span.Start, span.End, pebble.NoSync)
	}
	return nil
}
