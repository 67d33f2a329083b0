package coordinator

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"maps"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/parsing-engine/exec"
	"ampsim/parsing-engine/step"
)

// assignment is a step, and the AMP that runs it for each slice.
type assignment struct {
	*step.Step
	workers  []catalog.Copy
	requests map[int]bynet.Step
	// written has, by slice, the copies that get its writes.
	written map[int][]catalog.Copy
	tables  []*catalog.Table
	sources map[catalog.TableID]source
}

// assign leaves out the slices on which the step would do nothing.
func (w *work) assign(s *step.Step) (a assignment, err error) {
	now, on := w.replica.State(), w.t.slices()
	a = assignment{Step: s, requests: map[int]bynet.Step{}, written: map[int][]catalog.Copy{}}
	if a.sources, err = w.sources(now); err != nil {
		return a, err
	}
	base := bynet.Step{Target: bynet.Target{Txn: w.t.Txn, Table: s.Writes}, Work: w.id}
	if base.Plan, err = bynet.Pack(s); s.Writes != nil {
		base.Target.Quota = quota(now, s.Writes)
	}
	if s.Once {
		on = on[int(w.id)%len(on):][:1]
	}
	for _, slice := range on {
		if err == nil && !s.Root.Idle(slice, func(number int) bool { return len(w.spools[number].parts(slice)) == 0 }) {
			base.Target.Slice = slice
			err = w.place(&a, base)
		}
	}
	return a, err
}

// place finds an AMP that has a current copy of the slice of every table in the step.
func (w *work) place(a *assignment, request bynet.Step) error {
	slice, e := request.Target.Slice, w.t.epoch
	var tables []*catalog.Table
	request.Spools = map[int][]bynet.Part{}
	a.Root.Each(slice, func(n *step.Node) {
		if n.Scan != nil {
			tables = append(tables, n.Scan.Table)
		} else if n.Read != 0 {
			request.Spools[n.Read] = w.spools[n.Read].parts(slice)
		}
	})
	var candidates []int
	for i := range e.links {
		if amp := (slice + i) % len(e.links); e.links[amp].up.Load() {
			candidates = append(candidates, amp)
		}
	}
	if a.Writes != nil {
		tables = append(tables, a.Writes)
	}
	for _, table := range tables {
		copies, err := w.copiesOf(table, slice, a.sources[table.ID].job)
		if err != nil {
			return err
		} else if copies != nil {
			candidates = slices.DeleteFunc(candidates, func(amp int) bool { return !slices.Contains(copies, catalog.Copy{Slice: slice, AMP: amp}) })
		}
		if a.written[slice] = copies; !slices.Contains(a.tables, table) {
			a.tables = append(a.tables, table)
		}
	}
	if len(candidates) == 0 { // until one has caught up, which the transaction's own locks may prevent
		if w.before > 0 && tables != nil {
			return rolledBack()
		}
		return errRecovering
	}
	worker := catalog.Copy{Slice: slice, AMP: candidates[0]}
	for id, from := range a.sources {
		request.Loads = append(request.Loads, bynet.SpoolRange{Table: id, Job: from.job.ID, Spool: from.job.Readable().Of(worker), Rejects: from.rejects})
	}
	for _, other := range a.written[slice] {
		if a.Writes != nil && other != worker {
			request.Target.Mirror = &other.AMP
		}
	}
	a.workers, a.requests[slice] = append(a.workers, worker), request
	return nil
}

// copiesOf returns those of a slice that can serve, or nil where any AMP can say that it has no rows.
func (w *work) copiesOf(table *catalog.Table, slice int, job *state.Job) ([]catalog.Copy, error) {
	if job == nil {
		places, err := w.t.place(table, []int{slice})
		return slices.Concat(places...), err
	} else if len(job.Readable()[slice]) == 0 {
		return nil, nil
	}
	return w.t.epoch.serving(job.Readable().Copies(slice))
}

// confirm follows the reading. Without a lock, a table may have been dropped, or its job have moved on, before an AMP began.
func (w *work) confirm(a assignment, err error) error {
	now, changed := w.sources(w.replica.State())
	if changed != nil || !maps.EqualFunc(now, a.sources, func(x, y source) bool { return x == y || err == nil }) {
		return errChanged
	}
	return w.mend(a, err)
}

// mend finds which table a corrupt copy is of, and has it rebuilt.
func (w *work) mend(a assignment, err error) error {
	bad, corrupt := errors.AsType[corruption](err)
	for _, table := range a.tables {
		if !corrupt {
			break
		} else if len(a.tables) > 1 {
			found, _ := w.t.checkCopies(w.t.epoch.ctx, table, []catalog.Copy{bad.Copy})
			if len(found) == 0 || !found[0].Corrupt {
				continue
			}
		}
		return w.t.heal(table, err)
	}
	return err
}

// runStep counts a step's rows. Only the end of the epoch interrupts one that writes, so that a client who
// leaves puts nothing in doubt.
func (w *work) runStep(ctx context.Context, s *step.Step) (rows int64, _ error) {
	t := w.t
	a, err := w.assign(s)
	if err != nil {
		return 0, err
	}
	if s.Writes != nil {
		ctx = t.epoch.ctx
		t.changes(s.Writes)
		t.involve(slices.Concat(slices.Collect(maps.Values(a.written))...))
	}
	results, err := ask(ctx, t.epoch, a.workers, bynet.RunStep, func(at catalog.Copy) bynet.Step { return a.requests[at.Slice] })
	if s.Spool != 0 {
		w.spools[s.Spool] = &spool{s, a.workers, results}
	}
	if err = w.confirm(a, err); err != nil {
		return 0, err
	}
	for i, result := range results {
		if rows += result.Rows; result.Wrote {
			t.noteWritten(s.Writes, a.written[a.workers[i].Slice])
		}
	}
	if s.Writes != nil {
		t.added[s.Writes.ID] += rows
	}
	return rows, nil
}

// returnRows runs a query's last step. When deliver is called, every AMP has fixed what it reads.
func (w *work) returnRows(ctx context.Context, s *step.Step, deliver func(row.Reader) error) error {
	e := w.t.epoch
	if s.Local() {
		return w.returnConstants(ctx, s, deliver)
	}
	a, err := w.assign(s)
	if err != nil {
		return err
	}
	// Ending the context closes the connections that have not been read to their end.
	ctx, done := e.within(ctx)
	defer done()
	streams, inputs := make([]bynet.Parts[bynet.Bin], len(a.workers)), make([]row.Reader, len(a.workers))
	for i, at := range a.workers {
		if streams[i], err = bynet.ReturnRows.Open(ctx, e.links[at.AMP].peer, a.requests[at.Slice]); err != nil {
			return e.check(ctx, at, err)
		}
		inputs[i] = row.FromBatches(func() (row.Batch, error) {
			batch, err := streams[i].Next()
			return row.Batch(batch), w.mend(a, e.check(ctx, at, err))
		})
	}
	for i := 0; i < len(streams) && err == nil; i++ {
		_, err = streams[i].Next()
		err = e.check(ctx, a.workers[i], err)
	}
	if err = w.confirm(a, err); err != nil {
		return err
	}
	return deliver(exec.Gather(s, inputs))
}

// returnConstants runs here a step that reads nothing of the AMPs'.
func (w *work) returnConstants(ctx context.Context, s *step.Step, deliver func(row.Reader) error) error {
	run, err := exec.Open(ctx, s, exec.Site{Space: w.spill()})
	if err != nil {
		return err
	}
	next, stop := iter.Pull(func(yield func(row.Batch) bool) {
		err = run.Send(func(batch row.Batch) error {
			if !yield(batch) {
				return io.EOF
			}
			return nil
		})
	})
	defer stop()
	return deliver(exec.Gather(s, []row.Reader{row.FromBatches(func() (row.Batch, error) {
		if batch, more := next(); more {
			return batch, nil
		}
		return nil, cmp.Or(err, io.EOF)
	})}))
}
