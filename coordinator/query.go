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

const spillDir = "spill"

func (l *leader) spill() spill.Space {
	return spill.Space{FS: l.config.FS, Dir: l.config.FS.PathJoin(l.config.Dir, spillDir)}
}

func (s *statement) query(ctx context.Context, q *plan.Query, send func(bynet.ResultPart) error) error {
	var inputs []row.Reader
	switch q.Table {
	case nil:
	case fastlog:
		rows, err := exec.Open(q.AMPStep, []row.Reader{s.fastlogRows()}, s.spill())
		if err != nil {
			return err
		}
		defer rows.Close()
		inputs = append(inputs, rows)
	default:
		scan, err := s.scanTable(ctx, q)
		if err != nil {
			return err
		}
		defer scan.close()
		inputs = scan.inputs
	}
	columns := make([]bynet.Column, len(q.Columns))
	for i, column := range q.Columns {
		columns[i] = bynet.Column{Name: column.Name, Type: column.Type}
	}
	if err := send(bynet.ResultPart{Columns: columns}); err != nil {
		return err
	}
	return s.finish(q.FinalStep, inputs, func(batch row.Batch) error {
		s.outcome.Count += batch.Count()
		return send(bynet.ResultPart{Rows: bynet.Bin(batch)})
	})
}

// finish runs a query's last step over the AMPs' rows.
func (l *leader) finish(step plan.Step, inputs []row.Reader, each func(row.Batch) error) error {
	rows, err := exec.Open(step, inputs, l.spill())
	if err != nil {
		return err
	}
	defer rows.Close()
	return row.Batches(rows, each)
}

func (l *leader) scanTable(ctx context.Context, q *plan.Query) (*scan, error) {
	source := func(s *state.State) (from scanSource, err error) {
		from.table = q.Table.ID
		if t := s.Find(state.RefTo(q.Table)); t != nil && q.Access {
			if job := s.Jobs[t.Job]; job.Unfinished() && job.Target.ID != q.Table.ID {
				if job.Errors.ID == q.Table.ID {
					from.job = job
				}
				return from, nil
			}
		}
		_, err = usable(s, q.Table)
		return from, err
	}
	mode := readLock
	if q.Access {
		mode = accessLock
	}
	return l.scan(ctx, q.Table.ID, mode, q.Hash, q.AMPStep, source)
}

// scanSource is a stored table, or else part of an unfinished job's spool.
type scanSource struct {
	table   catalog.TableID
	job     *state.Job
	rejects bool
}

// scan is a step that is running on the AMPs.
type scan struct {
	inputs []row.Reader
	close  func()
}

// scan starts a step over the rows that source chooses. The table is locked only until every AMP has
// fixed what it reads.
func (l *leader) scan(ctx context.Context, lock catalog.TableID, mode lockMode, hash *catalog.RowHash, step plan.Step,
	source func(*state.State) (scanSource, error),
) (*scan, error) {
	// What can be refused is refused without waiting for AMPs.
	if _, err := source(l.replica.State()); err != nil {
		return nil, err
	}
	amps := l.ampsFor(hash)
	e, unlock, err := l.lockAndAwait(ctx, amps, mode, lock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	from, err := source(l.replica.State())
	if err != nil {
		return nil, err
	}
	request := bynet.ScanStep{Epoch: e.number, Table: from.table, Hash: hash}
	if request.Step, err = bynet.Pack(step); err != nil {
		return nil, err
	}
	// Ending the context closes the connections that have not been read to their end.
	ctx, done := e.within(ctx)
	running := &scan{close: done}
	var streams []*ampRows
	for _, amp := range amps {
		if from.job != nil {
			request.Spool = &bynet.SpoolRange{Job: from.job.ID, Segments: from.job.Readable()[amp], Rejects: from.rejects}
		}
		rows := &ampRows{check: func(err error) error { return e.check(ctx, amp, err) }}
		if rows.parts, err = bynet.Scan.Open(ctx, e.links[amp].peer, request); err != nil {
			defer done()
			return nil, rows.check(err)
		}
		streams, running.inputs = append(streams, rows), append(running.inputs, rows)
	}
	for _, rows := range streams {
		if _, err := rows.parts.Next(); err != nil {
			defer done()
			return nil, rows.check(err)
		}
	}
	// Without a lock, the table may have been dropped, or its job ended, before an AMP began to read.
	if now, err := source(l.replica.State()); err != nil || (now.job == nil) != (from.job == nil) {
		done()
		return nil, errChanged
	}
	return running, nil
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

func (c *client) rejects(ctx context.Context, name catalog.Name, send func(bynet.RejectsPart) error) error {
	table, err := c.stored(name)
	if err != nil {
		return err
	}
	var sources []string
	order := []plan.SortKey{{Cell: 0, Type: ledger.RejectColumns[0].Type}}
	sorted := plan.Step{Operators: []plan.Operator{{Sort: &plan.Sort{Keys: order}}}}
	scan, err := c.scan(ctx, table.ID, readLock, nil, sorted, func(s *state.State) (from scanSource, _ error) {
		switch t := s.Find(state.RefTo(table)); {
		case t == nil:
			return from, errChanged
		case s.Jobs[t.Job].Unfinished():
			from.job, from.rejects = s.Jobs[t.Job], true
			sources = from.job.SourceNames()
		case t.Rejects != nil:
			from.table, sources = t.Rejects.ID, t.Rejects.Sources
		}
		return from, nil
	})
	if err != nil {
		return err
	}
	defer scan.close()
	if err := send(bynet.RejectsPart{Sources: sources}); err != nil {
		return err
	}
	return c.finish(plan.Step{Merge: order}, scan.inputs, func(batch row.Batch) error {
		return send(bynet.RejectsPart{Rows: bynet.Bin(batch)})
	})
}
