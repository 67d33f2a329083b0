package ampnode

import (
	"context"

	"ampsim/ampnode/spool"
	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/row"
	"ampsim/parsing-engine/exec"
	"ampsim/parsing-engine/plan"
)

func (n *node) scan(ctx context.Context, request bynet.ScanStep, send func(bynet.Bin) error) error {
	step, err := bynet.Unpack[plan.Step](request.Step)
	if err != nil {
		return err
	}
	t, err := n.enter(ctx, request.Txn.Epoch)
	if err != nil {
		return err
	}
	defer t.done()
	var input row.Reader
	if from := request.Spool; from != nil {
		spooled, err := spool.Open(n.disk, from.Job, from.Spool)
		if err != nil {
			return err
		}
		defer spooled.Close()
		if input = spooled.Errors(); from.Rejects {
			input = spooled.Rejects()
		}
	} else {
		cursor, err := n.cursor(t.epoch, request.Txn, store.Slice{Table: request.Table, Primary: request.Slice}, request.Hash)
		if err != nil {
			return err
		}
		defer cursor.Close()
		input = cursor
	}
	// The rows are fixed now, so a slow reader need not hold up a new epoch.
	t.leave()
	if err := send(nil); err != nil {
		return err
	}
	output, err := exec.Open(step, []row.Reader{&interruptible{input, t, 0}}, n.spill)
	if err != nil {
		return err
	}
	defer output.Close()
	return row.Batches(output, func(batch row.Batch) error { return send(bynet.Bin(batch)) })
}

// interruptible ends a stream of rows soon after a context ends.
type interruptible struct {
	rows  row.Reader
	ctx   context.Context
	count int
}

func (r *interruptible) Next() (row.Row, error) {
	if r.count++; r.count%4096 == 0 && r.ctx.Err() != nil {
		return nil, r.ctx.Err()
	}
	return r.rows.Next()
}

func (n *node) countRows(ctx context.Context, step bynet.CopyStep) (int64, error) {
	t, err := n.enter(ctx, step.Epoch)
	if err != nil {
		return 0, err
	}
	defer t.done()
	stats, err := n.store.Stats(store.Slice{Table: step.Table.ID, Primary: step.Slice})
	return stats.Rows, err
}
