package ampnode

import (
	"cmp"
	"context"
	"encoding/binary"

	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
)

// writer makes one step's writes. One copy works them out, and sends the other a journal of them.
type writer struct {
	*task
	node   *node
	target bynet.Target
	// workspace is nil unless the step writes.
	workspace *store.Workspace
	// journal has, for each write, the old row's size plus one and the row as in a store.Batch. A lone 0 clears.
	journal []byte
	grown   int64
	wrote   bool
}

const journalSize = 256 << 10

func (n *node) newWriter(t *task, target bynet.Target) *writer {
	w := &writer{task: t, node: n, target: target}
	if target.Table != nil {
		w.workspace = n.workspace(t.epoch, target.Txn, store.Slice{Table: target.Table.ID, Primary: target.Slice})
	}
	return w
}

// finish ends a step's writes.
func (w *writer) finish() error {
	if n := w.node; w.grown > 0 {
		if err := cmp.Or(n.checkRoom(w.epoch, w.target.Quota, n.uncommitted(w.epoch, w.target)), n.disk.CheckRoom(0)); err != nil {
			return err
		}
	}
	return w.flush()
}

func (w *writer) Put(id catalog.RowID, oldSize int, r row.Row) error {
	w.grown, w.wrote = w.grown+int64(len(r)-oldSize), true
	if err := w.workspace.Put(id, oldSize, r); err != nil || w.target.Mirror == nil {
		return err
	}
	if w.journal = store.Batch(binary.AppendUvarint(w.journal, uint64(oldSize)+1)).Append(id, r); len(w.journal) > journalSize {
		return w.flush()
	}
	return nil
}

func (w *writer) Clear() (int64, error) {
	if w.target.Mirror != nil {
		w.journal = append(w.journal, 0)
	}
	gone, err := w.workspace.Clear()
	w.wrote = w.wrote || gone.Bytes > 0
	return gone.Rows, err
}

func (w *writer) Empty() (bool, error) {
	stats, err := w.workspace.Stats()
	return stats.Bytes == 0, err
}

func (w *writer) flush() error {
	if len(w.journal) == 0 {
		return nil
	}
	writes, mirror := bynet.Mirrored{Target: w.target, Journal: w.journal}, *w.target.Mirror
	writes.Target.Mirror, writes.Target.Table, w.journal = nil, &catalog.Table{ID: w.target.Table.ID}, w.journal[:0]
	_, err := bynet.MirrorWrites.Call(w, w.epoch.peers[mirror], writes)
	return w.node.unreachable(mirror, err)
}

func (n *node) mirror(ctx context.Context, writes bynet.Mirrored) (none bynet.None, _ error) {
	t, err := n.enter(ctx, writes.Target.Txn.Epoch)
	if err != nil {
		return none, err
	}
	defer t.done()
	w := n.newWriter(t, writes.Target)
	for journal := store.Batch(writes.Journal); len(journal) > 0; {
		oldSize, size := binary.Uvarint(journal)
		if journal = journal[size:]; oldSize == 0 {
			_, err = w.Clear()
		} else {
			var id catalog.RowID
			var r []byte
			id, r, journal = journal.Cut()
			err = w.Put(id, int(oldSize-1), r)
		}
		if err != nil {
			return none, err
		}
	}
	return none, w.finish()
}
