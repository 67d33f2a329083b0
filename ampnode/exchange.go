package ampnode

import (
	"cmp"
	"context"
	"errors"
	"io"

	"ampsim/bynet"
	"ampsim/internal/row"
	"ampsim/internal/spill"
	"ampsim/parsing-engine/exec"
	"ampsim/parsing-engine/step"
)

// work is the spools that one request's steps have left on this AMP. They share an allowance of memory.
type work struct {
	allowance spill.Allowance
	spools    map[spoolKey]*spill.Buckets
}

type spoolKey struct{ number, slice int }

// fill runs a step into a new spool. That is registered first, so that it is freed even if the step's caller has left.
func (h *host) fill(s *step.Step, run *exec.Run, reply *bynet.StepResult) error {
	n, e, id, key := h.node, h.epoch, h.request.Work, spoolKey{s.Spool, h.target.Slice}
	n.mu.Lock()
	if e.works[id] == nil {
		e.works[id] = &work{spools: map[spoolKey]*spill.Buckets{}}
	}
	w := e.works[id]
	w.spools[key] = nil
	n.mu.Unlock()

	spool := spill.NewBuckets(n.spill, &w.allowance, e.hashMap.AMPs)
	err := run.Fill(spool)
	for bucket := range e.hashMap.AMPs {
		reply.Buckets, reply.Rows = append(reply.Buckets, spool.Rows(bucket)), reply.Rows+spool.Rows(bucket)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if _, wanted := w.spools[key]; !wanted || err != nil {
		return cmp.Or(err, spool.Close())
	}
	w.spools[key] = spool
	return nil
}

func (n *node) freeSpools(ctx context.Context, order bynet.FreeStep) (none bynet.None, _ error) {
	t, err := n.enter(ctx, order.Epoch)
	if err != nil {
		return none, err
	}
	defer t.done()
	return none, n.free(t.epoch, order.Work, order.From)
}

func (n *node) free(e *epoch, id bynet.Work, from int) (err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	w := e.works[id]
	if w == nil {
		return nil
	}
	for key, spool := range w.spools {
		if key.number < from {
			continue
		}
		if delete(w.spools, key); spool != nil {
			err = errors.Join(err, spool.Close())
		}
	}
	if len(w.spools) == 0 {
		delete(e.works, id)
	}
	return err
}

// Spool fetches the slice's bucket from each AMP that has rows in it.
func (h *host) Spool(number int, each func(row.Batch) error) error {
	for _, part := range h.request.Spools[number] {
		bucket := bynet.Bucket{Epoch: h.epoch.number, Work: h.request.Work, Spool: number, Part: part}
		var err error
		if part.AMP == h.node.number {
			err = h.node.readBucket(h, bucket, func(batch bynet.Bin) error { return each(row.Batch(batch)) })
		} else {
			err = h.fetch(bucket, each)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *host) fetch(bucket bynet.Bucket, each func(row.Batch) error) error {
	batches, err := bynet.ReadBucket.Open(h, h.epoch.peers[bucket.Part.AMP], bucket)
	if err != nil {
		return h.node.unreachable(bucket.Part.AMP, err)
	}
	defer batches.Close()
	for {
		batch, err := batches.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return h.node.unreachable(bucket.Part.AMP, err)
		}
		if err := each(row.Batch(batch)); err != nil {
			return err
		}
	}
}

func (n *node) readBucket(_ context.Context, bucket bynet.Bucket, send func(bynet.Bin) error) error {
	find := func() *spill.Buckets {
		n.mu.Lock()
		defer n.mu.Unlock()
		if e := n.epoch; e != nil && e.number == bucket.Epoch && e.works[bucket.Work] != nil {
			return e.works[bucket.Work].spools[spoolKey{bucket.Spool, bucket.Part.Slice}]
		}
		return nil
	}
	spool := find()
	if spool == nil {
		return n.stale()
	}
	err := spool.Batches(bucket.Part.Bucket, func(batch row.Batch) error { return send(bynet.Bin(batch)) })
	if err != nil && find() == nil { // freed meanwhile, with its epoch
		return n.stale()
	}
	return err
}
