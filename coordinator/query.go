package coordinator

import (
	"context"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
	"ampsim/internal/spill"
	"ampsim/parsing-engine/exec"
	"ampsim/parsing-engine/plan"
)

func (n *node) spill() spill.Space {
	return spill.Space{FS: n.config.FS, Dir: n.config.FS.PathJoin(n.config.Dir, "spill")}
}

// result is a running query's rows.
type result struct {
	row.Reader
	close func()
}

func (s *statement) query(ctx context.Context, t *transaction, q *plan.Query) error {
	rows, err := s.openQuery(ctx, t, q)
	if err != nil {
		return err
	}
	defer rows.close()
	if s.depth == 0 {
		t.close() // every AMP has fixed what it reads, so a slow client holds nobody up
	}
	columns := make([]bynet.Column, len(q.Columns))
	for i, column := range q.Columns {
		columns[i] = bynet.Column{Name: column.Name, Type: column.Type}
	}
	if err := s.send(bynet.ResultPart{Columns: columns}); err != nil {
		return err
	}
	return row.Batches(rows, func(batch row.Batch) error {
		s.outcome.Count += batch.Count()
		return s.send(bynet.ResultPart{Rows: bynet.Bin(batch)})
	})
}

func (l *leader) openQuery(ctx context.Context, t *transaction, q *plan.Query) (result, error) {
	switch q.Table {
	case nil:
		return l.finish(q.FinalStep, nil, func() {})
	case fastlog:
		rows, err := l.finish(q.AMPStep, []row.Reader{l.fastlogRows()}, func() {})
		if err != nil {
			return rows, err
		}
		return l.finish(q.FinalStep, []row.Reader{rows}, rows.close)
	}
	if !q.Access {
		mode, hash := readLock, q.Hash
		if q.ForWrite {
			mode = writeLock
		}
		if q.WholeTable {
			hash = nil
		}
		if err := t.lock(ctx, mode, q.Table, hash); err != nil {
			return result{}, err
		}
	}
	return t.scan(ctx, q, func(s *state.State) (from source, err error) {
		from.table = q.Table
		if found := s.Find(state.RefTo(q.Table)); found != nil && q.Access {
			if job := s.Jobs[found.Job]; job.Unfinished() && job.Target.ID != q.Table.ID {
				if job.Errors.ID == q.Table.ID {
					from.job = job
				}
				return from, nil
			}
		}
		_, err = usable(s, q.Table)
		return from, err
	})
}

// finish runs a query's last step over the AMPs' rows. closeInputs is called in any case.
func (l *leader) finish(step plan.Step, inputs []row.Reader, closeInputs func()) (result, error) {
	rows, err := exec.Open(step, inputs, l.spill())
	if err != nil {
		closeInputs()
		return result{}, err
	}
	return result{rows, func() {
		rows.Close()
		closeInputs()
	}}, nil
}

// source is a stored table, or else part of an unfinished job's spools.
type source struct {
	table   *catalog.Table
	job     *state.Job
	rejects bool
}

// readers returns one copy of each slice that a query reads.
func (t *transaction) readers(from source, hash *catalog.RowHash) (copies []catalog.Copy, _ error) {
	if from.job == nil {
		places, err := t.place(from.table, t.slices(hash))
		for _, place := range places {
			copies = append(copies, place[0])
		}
		return copies, err
	}
	for slice, spools := range from.job.Readable() {
		if len(spools) > 0 {
			up, err := t.epoch.serving(from.job.Readable().Copies(slice))
			if err != nil {
				return nil, err
			}
			copies = append(copies, up[0])
		}
	}
	return copies, nil
}

// scan starts a query over the rows that choose names. When it returns, every AMP has fixed what it reads.
func (t *transaction) scan(ctx context.Context, q *plan.Query, choose func(*state.State) (source, error)) (result, error) {
	l, e := t.leader, t.epoch
	from, err := choose(l.replica.State())
	if err != nil {
		return result{}, err
	}
	copies, err := t.readers(from, q.Hash)
	if err != nil {
		return result{}, err
	}
	request := bynet.ScanStep{Txn: t.Txn, Table: from.table.ID, Hash: q.Hash}
	if request.Step, err = bynet.Pack(q.AMPStep); err != nil {
		return result{}, err
	}
	// Ending the context closes the connections that have not been read to their end.
	ctx, done := e.within(ctx)
	fail := func(err error) (result, error) {
		done()
		return result{}, err
	}
	streams := make([]*ampRows, len(copies))
	for i, at := range copies {
		if request.Slice = at.Slice; from.job != nil {
			request.Spool = &bynet.SpoolRange{Job: from.job.ID, Spool: from.job.Readable().Of(at), Rejects: from.rejects}
		}
		streams[i] = &ampRows{check: func(err error) error { return t.heal(from.table, e.check(ctx, at, err)) }}
		if streams[i].parts, err = bynet.Scan.Open(ctx, e.links[at.AMP].peer, request); err != nil {
			return fail(streams[i].check(err))
		}
	}
	inputs := make([]row.Reader, len(streams))
	for i, rows := range streams {
		if _, err = rows.parts.Next(); err != nil {
			err = rows.check(err)
			break
		}
		inputs[i] = rows
	}
	// Without a lock, the table may have been dropped, or its job have moved on, before an AMP began to read.
	if now, changed := choose(l.replica.State()); changed != nil || (now.job == nil) != (from.job == nil) || err != nil && now.job != from.job {
		return fail(errChanged)
	} else if err != nil {
		return fail(err)
	}
	return l.finish(q.FinalStep, inputs, done)
}

// ampRows is one AMP's output.
type ampRows struct {
	parts bynet.Parts[bynet.Bin]
	batch row.Batch
	check func(error) error
}

func (r *ampRows) Next() (row.Row, error) {
	for len(r.batch) == 0 {
		part, err := r.parts.Next()
		if err != nil {
			return nil, r.check(err)
		}
		r.batch = row.Batch(part)
	}
	return r.batch.Next()
}

// rejectsOf returns the hidden table in which a job keeps the target's rejects.
func rejectsOf(target *catalog.Table, id catalog.TableID) *catalog.Table {
	return &catalog.Table{ID: id, Name: catalog.Name{Database: target.Name.Database, Table: target.Name.Table + " (rejects)"}, Fallback: true}
}

func (c *client) rejects(ctx context.Context, name catalog.Name, send func(bynet.RejectsPart) error) error {
	table, err := c.stored(name)
	if err != nil {
		return err
	}
	order := []plan.SortKey{{Cell: 0, Type: ledger.RejectColumns[0].Type}}
	sorted := &plan.Query{AMPStep: plan.Step{Operators: []plan.Operator{{Sort: &plan.Sort{Keys: order}}}}, FinalStep: plan.Step{Merge: order}}
	return c.transact(ctx, func(t *transaction) error {
		if err := t.lock(ctx, readLock, table, nil); err != nil {
			return err
		}
		var sources []string
		rows, err := t.scan(ctx, sorted, func(s *state.State) (source, error) {
			switch found := s.Find(state.RefTo(table)); {
			case found == nil:
				return source{}, errChanged
			case s.Jobs[found.Job].Unfinished():
				job := s.Jobs[found.Job]
				sources = job.SourceNames()
				return source{rejectsOf(table, job.Rejects), job, true}, nil
			case found.Rejects != nil:
				sources = found.Rejects.Sources
				return source{table: rejectsOf(table, found.Rejects.ID)}, nil
			}
			return source{table: rejectsOf(table, 0)}, nil
		})
		if err != nil {
			return err
		}
		defer rows.close()
		t.close()
		if err := send(bynet.RejectsPart{Sources: sources}); err != nil {
			return err
		}
		return row.Batches(rows, func(batch row.Batch) error { return send(bynet.RejectsPart{Rows: bynet.Bin(batch)}) })
	})
}
