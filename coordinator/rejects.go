package coordinator

import (
	"cmp"
	"context"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
	"ampsim/parsing-engine/plan"
)

// rejectsOf returns the hidden table in which a job keeps the target's rejects.
func rejectsOf(target *catalog.Table, id catalog.TableID) *catalog.Table {
	name := catalog.Name{Database: target.Name.Database, Table: target.Name.Table + " (rejects)"}
	return &catalog.Table{ID: id, Name: name, Columns: ledger.RejectColumns, Multiset: true, Fallback: true}
}

func (c *client) rejects(ctx context.Context, name catalog.Name, send func(bynet.RejectsPart) error) error {
	table, err := c.stored(name)
	if err != nil {
		return err
	}
	// locate returns the last job's rejects, and the job if they are still in its spools.
	locate := func(s *state.State) (state.Rejects, *state.Job, error) {
		found := s.Find(state.RefTo(table))
		if found == nil {
			return state.Rejects{}, nil, errChanged
		} else if job := s.Jobs[found.Job]; job.Unfinished() {
			return state.Rejects{ID: job.Rejects, Sources: job.SourceNames()}, job, nil
		}
		return *cmp.Or(found.Rejects, &state.Rejects{}), nil, nil
	}
	return c.transact(ctx, func(t *transaction) error {
		if err := t.lock(ctx, readLock, table, nil); err != nil {
			return err
		}
		rejects, _, missing := locate(c.replica.State())
		program, err := plan.Sorted(rejectsOf(table, rejects.ID), c.planning())
		if err := cmp.Or(missing, err); err != nil {
			return err
		}
		w := (&request{client: c}).newWork()
		w.t, w.sources = t, func(s *state.State) (map[catalog.TableID]source, error) {
			_, job, err := locate(s)
			if job == nil {
				return nil, err
			}
			return map[catalog.TableID]source{rejects.ID: {job, true}}, nil
		}
		return w.returnRows(ctx, program.Steps[0], func(rows row.Reader) error {
			t.close()
			if err := send(bynet.RejectsPart{Sources: rejects.Sources}); err != nil {
				return err
			}
			return row.Batches(rows, func(batch row.Batch) error { return send(bynet.RejectsPart{Rows: bynet.Bin(batch)}) })
		})
	})
}
