package ampnode

import (
	"context"
	"errors"
	"io"

	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
)

// stageCopy stages the other copy of a slice in place of this one. The coordinator holds writers off.
func (n *node) stageCopy(ctx context.Context, step bynet.CatchUpStep) (rows int64, err error) {
	err = n.stage(ctx, step.Txn, func(t *task, change *store.Change) error {
		part := change.Part(store.Slice{Table: step.Table.ID, Primary: step.Slice})
		if err := part.Clear(); err != nil {
			return err
		}
		blocks, err := bynet.ReadCopy.Open(t, t.epoch.peers[step.From], bynet.CopyStep{Epoch: step.Txn.Epoch, Table: step.Table, Slice: step.Slice})
		if err != nil {
			return n.unreachable(step.From, err)
		}
		defer blocks.Close()
		for err == nil {
			var bin bynet.Bin
			bin, err = blocks.Next()
			for block := store.Batch(bin); len(block) > 0 && err == nil; {
				var id catalog.RowID
				var r []byte
				id, r, block = block.Cut()
				err = part.AppendAt(id, r)
			}
		}
		if rows = part.Delta.Rows; errors.Is(err, io.EOF) {
			return nil
		}
		return n.unreachable(step.From, err)
	})
	return rows, err
}

func (n *node) readCopy(ctx context.Context, step bynet.CopyStep, send func(bynet.Bin) error) error {
	t, err := n.enter(ctx, step.Epoch)
	if err != nil {
		return err
	}
	defer t.done()
	cursor, err := n.store.Open(store.Slice{Table: step.Table.ID, Primary: step.Slice})
	if err != nil {
		return err
	}
	defer cursor.Close()
	t.leave()
	cursor.Seek(catalog.Everything)
	var block store.Batch
	err = row.Each(&interruptible{cursor, t, 0}, func(r row.Row) (err error) {
		if block = block.Append(cursor.ID(), r); len(block) > journalSize {
			err, block = send(bynet.Bin(block)), block[:0]
		}
		return err
	})
	if err != nil {
		return err
	}
	return send(bynet.Bin(block))
}
