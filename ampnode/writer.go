package ampnode

import (
	"context"
	"encoding/binary"

	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/row"
)

// writer makes one step's writes. One copy works them out, and sends the other a journal of them.
type writer struct {
	*task
	node      *node
	target    bynet.Target
	workspace *store.Workspace
	// journal has, for each write, the old row's size plus one and the row as in a store.Block. A lone 0 clears.
	journal []byte
	grown   int64
}

const journalSize = 256 << 10

// write runs a step that writes.
func (n *node) write(ctx context.Context, target bynet.Target, step func(*writer) error) error {
	t, err := n.enter(ctx, target.Txn.Epoch)
	if err != nil {
		return err
	}
	defer t.done()
	slice := store.Slice{Table: target.Table.ID, Primary: target.Slice}
	w := &writer{task: t, node: n, target: target, workspace: n.workspace(t.epoch, target.Txn, slice)}
	if err := step(w); err != nil {
		return err
	}
	if w.grown > 0 {
		if err := n.checkRoom(t.epoch, target.Quota, n.uncommitted(t.epoch, target)); err != nil {
			return err
		}
		if err := n.disk.CheckRoom(0); err != nil {
			return err
		}
	}
	return w.flush()
}

func (w *writer) put(id store.RowID, oldSize int, r row.Row) error {
	w.grown += int64(len(r) - oldSize)
	if err := w.workspace.Put(id, oldSize, r); err != nil || w.target.Mirror == nil {
		return err
	}
	if w.journal = store.Block(binary.AppendUvarint(w.journal, uint64(oldSize)+1)).Append(id, r); len(w.journal) > journalSize {
		return w.flush()
	}
	return nil
}

func (w *writer) clear() (int64, error) {
	if w.target.Mirror != nil {
		w.journal = append(w.journal, 0)
	}
	return w.workspace.Clear()
}

func (w *writer) flush() error {
	if len(w.journal) == 0 {
		return nil
	}
	writes, mirror := bynet.Mirrored{Target: w.target, Journal: w.journal}, *w.target.Mirror
	writes.Target.Mirror, w.journal = nil, w.journal[:0]
	_, err := bynet.MirrorWrites.Call(w, w.epoch.peers[mirror], writes)
	return w.node.unreachable(mirror, err)
}

func (n *node) mirror(ctx context.Context, writes bynet.Mirrored) (bynet.None, error) {
	return bynet.None{}, n.write(ctx, writes.Target, func(w *writer) (err error) {
		for journal := store.Block(writes.Journal); len(journal) > 0 && err == nil; {
			oldSize, size := binary.Uvarint(journal)
			if journal = journal[size:]; oldSize == 0 {
				_, err = w.clear()
				continue
			}
			var id store.RowID
			var r []byte
			id, r, journal = journal.Cut()
			err = w.put(id, int(oldSize-1), r)
		}
		return err
	})
}
