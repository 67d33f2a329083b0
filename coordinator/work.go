package coordinator

import (
	"cmp"
	"context"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/spill"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// work runs one statement's program, and those that it fires, and knows where their spools are.
type work struct {
	*request
	t      *transaction
	id     bynet.Work
	spools map[int]*spool
	// sources checks that the program's tables can be used, and returns the jobs in whose spools some of them still are.
	sources func(*state.State) (map[catalog.TableID]source, error)
}

// spool is what a step left: for each slice that it ran on, where and how many rows.
type spool struct {
	*step.Step
	copies  []catalog.Copy
	results []bynet.StepResult
}

// source stands in for a stored table: it is the errors, or the rejects, in an unfinished job's spools.
type source struct {
	job     *state.Job
	rejects bool
}

func (r *request) newWork() *work {
	return &work{request: r, t: r.open, id: bynet.Work(r.serial.Add(1)), spools: map[int]*spool{}}
}

// sourcesOf lets a read FOR ACCESS, and nothing else, into the error tables of an unfinished load.
func sourcesOf(locks []algebra.Lock) func(*state.State) (map[catalog.TableID]source, error) {
	return func(s *state.State) (map[catalog.TableID]source, error) {
		sources := map[catalog.TableID]source{}
		for _, lock := range locks {
			table, found := lock.Table, s.Find(state.RefTo(lock.Table))
			if found == nil && lock.Severity == syntax.ForWrite && s.Placements[table.ID] == nil { // the statement is making it
				continue
			} else if found != nil && lock.Severity == syntax.ForAccess {
				if job := s.Jobs[found.Job]; job.Unfinished() && job.Target.ID != table.ID {
					if job.Errors.ID == table.ID {
						sources[table.ID] = source{job: job}
					}
					continue
				}
			}
			if _, err := usable(s, table); err != nil {
				return nil, err
			}
		}
		return sources, nil
	}
}

// run runs a program whose locks are held, and counts the rows that it changed. deliver takes a query's rows.
func (w *work) run(ctx context.Context, p *plan.Program, deliver func(row.Reader) error) (changed int64, err error) {
	defer w.free(p.FirstSpool)
	t, s := w.t, w.replica.State()
	w.sources = sourcesOf(p.Locks)
	if _, err := w.sources(s); err != nil {
		return 0, err
	}
	if p.Empties != nil && w.last && w.depth == 0 && t.progress() == 0 && s.Damaged(p.Empties.ID) {
		t.effects = append(t.effects, func(d *state.Draft) error { return renewTable(d, p.Empties) })
		return 0, nil
	}
	numbers := int64(1)
	for _, next := range p.Steps {
		var rows int64
		if next.Route == step.Returned {
			err = w.returnRows(ctx, next, deliver)
		} else {
			rows, err = w.runStep(ctx, next)
		}
		switch {
		case err != nil:
			return 0, err
		case slices.Contains(p.Counted, next):
			changed += rows
		case p.Numbers != nil && p.Numbers.Step == next:
			numbers = rows
		}
	}
	if p.Numbers != nil {
		t.number(p.Numbers.Table, numbers)
	}
	if p.Empties != nil {
		t.emptied(p.Empties)
	}
	for _, firing := range p.Firings {
		if err := w.fire(ctx, firing); err != nil {
			return 0, err
		}
	}
	return changed, nil
}

// fire reads all a trigger's rows before it runs the first statement, which may write what they are read from.
func (w *work) fire(ctx context.Context, firing plan.Firing) (err error) {
	rows := spill.NewBuckets(w.spill(), nil, 1)
	defer func() { err = cmp.Or(err, rows.Close()) }()
	if err := w.lockAll(ctx, firing.Rows.Locks); err != nil {
		return err
	}
	_, err = w.run(ctx, firing.Rows, func(r row.Reader) error { return row.Each(r, func(r row.Row) error { return rows.Add(0, r) }) })
	if err := cmp.Or(err, rows.Seal()); err != nil {
		return err
	}
	return rows.Each(0, func(r row.Row) error {
		for _, call := range firing.Calls(r) {
			if err := w.request.run(ctx, call, w); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

func (n *node) spill() spill.Space {
	return spill.Space{FS: n.config.FS, Dir: n.config.FS.PathJoin(n.config.Dir, "spill")}
}

// free has the AMPs forget the spools from a number on. One that cannot be told loses them with the epoch.
func (w *work) free(first int) {
	var holders []catalog.Copy
	for number, s := range w.spools {
		if number >= first {
			holders = append(holders, s.copies...)
			delete(w.spools, number)
		}
	}
	if e := w.t.epoch; holders != nil {
		_, _ = ask(e.ctx, e, onePerAMP(holders), bynet.FreeSpools, toAll(bynet.FreeStep{Epoch: e.number, Work: w.id, From: first}))
	}
}

// parts returns those of a spool that have rows for a slice.
func (s *spool) parts(slice int) (parts []bynet.Part) {
	for i, at := range s.copies {
		if bucket := s.Bucket(slice); s.results[i].Buckets[bucket] > 0 {
			parts = append(parts, bynet.Part{AMP: at.AMP, Slice: at.Slice, Bucket: bucket})
		}
	}
	// Each slice starts at a different AMP, so that they do not queue at one.
	first := max(0, slices.IndexFunc(parts, func(part bynet.Part) bool { return part.Slice >= slice }))
	return slices.Concat(parts[first:], parts[:first])
}
