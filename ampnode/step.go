package ampnode

import (
	"context"
	"io"

	"ampsim/ampnode/spool"
	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/parsing-engine/exec"
	"ampsim/parsing-engine/step"
)

// host is the AMP as one step sees it.
type host struct {
	*writer
	request *bynet.Step
	cursors []io.Closer
}

// open admits a step and fixes the rows that it reads. The caller closes the host.
func (n *node) open(ctx context.Context, request *bynet.Step) (*host, *step.Step, *exec.Run, error) {
	s, err := bynet.Unpack[step.Step](request.Plan)
	if err != nil {
		return nil, nil, nil, err
	}
	t, err := n.enter(ctx, request.Target.Txn.Epoch)
	if err != nil {
		return nil, nil, nil, err
	}
	h := &host{writer: n.newWriter(t, request.Target), request: request}
	run, err := exec.Open(t, &s, exec.Site{Host: h, Slice: request.Target.Slice, HashMap: t.epoch.hashMap, Target: request.Target.Table, Space: n.spill})
	if err != nil {
		h.close()
	}
	return h, &s, run, err
}

func (h *host) close() {
	for _, cursor := range h.cursors {
		cursor.Close()
	}
	h.done()
}

func (n *node) runStep(ctx context.Context, request bynet.Step) (reply bynet.StepResult, _ error) {
	h, s, run, err := n.open(ctx, &request)
	if err != nil {
		return reply, err
	}
	defer h.close()
	if s.Route == step.Counted {
		reply.Rows, err = run.Count()
	} else {
		err = h.fill(s, run, &reply)
	}
	if reply.Wrote = h.wrote; err != nil {
		return reply, err
	}
	return reply, h.finish()
}

func (n *node) returnRows(ctx context.Context, request bynet.Step, send func(bynet.Bin) error) error {
	h, _, run, err := n.open(ctx, &request)
	if err != nil {
		return err
	}
	defer h.close()
	// The rows are fixed now, so a slow reader need not hold up a new epoch.
	h.leave()
	if err := send(nil); err != nil {
		return err
	}
	return run.Send(func(batch row.Batch) error { return send(bynet.Bin(batch)) })
}

// Open reads a slice as the transaction sees it.
func (h *host) Open(table catalog.TableID) (exec.Cursor, error) {
	for _, from := range h.request.Loads {
		if from.Table == table {
			return h.openLoad(from)
		}
	}
	slice, open := store.Slice{Table: table, Primary: h.target.Slice}, h.node.store.Open
	h.node.mu.Lock()
	if w := h.epoch.workspaces[h.target.Txn][slice]; w != nil {
		open = func(store.Slice) (*store.Cursor, error) { return w.Open() }
	}
	h.node.mu.Unlock()
	cursor, err := open(slice)
	if err != nil {
		return nil, err
	}
	h.cursors = append(h.cursors, cursor)
	return cursor, nil
}

// loadCursor reads the errors in an unfinished job's spool. They have no hashes, so any span is all of them.
type loadCursor struct {
	exec.Cursor
	spooled *spool.Reader
	open    func() *spool.Stream
	rows    *spool.Stream
}

func (h *host) openLoad(from bynet.SpoolRange) (exec.Cursor, error) {
	spooled, err := spool.Open(h.node.disk, from.Job, from.Spool)
	if err != nil {
		return nil, err
	}
	c := &loadCursor{spooled: spooled, open: spooled.Errors}
	if h.cursors = append(h.cursors, c); from.Rejects {
		c.open = spooled.Rejects
	}
	return c, nil
}

func (c *loadCursor) Seek(catalog.Span)      { c.rows = c.open() }
func (c *loadCursor) Next() (row.Row, error) { return c.rows.Next() }

func (c *loadCursor) Close() error {
	c.spooled.Close()
	return nil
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
