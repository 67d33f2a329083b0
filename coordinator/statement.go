package coordinator

import (
	"cmp"
	"context"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/ddl"
	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/syntax"
)

// prepare plans a statement and takes its locks, and plans it again if a definition got in between.
func (r *request) prepare(ctx context.Context, bind func(*binding) (*plan.Program, []*catalog.Table, error)) (*plan.Program, error) {
	for {
		b := r.newBinding(ctx)
		program, others, err := bind(b)
		if err != nil {
			return nil, err
		}
		locks := slices.Clone(program.Locks)
		for _, table := range others {
			locks = append(locks, algebra.Lock{Table: table, Severity: syntax.ForWrite})
		}
		if err := r.lockAll(ctx, locks); err != nil || r.replica.State().Cluster.Definitions == b.Cluster.Definitions {
			return program, err
		}
	}
}

// lockAll takes locks in one order, and the strongest on a table first, which spares most deadlocks.
func (r *request) lockAll(ctx context.Context, locks []algebra.Lock) error {
	strength := func(l algebra.Lock) int {
		if l.Hash == nil {
			return 2*int(l.Severity) + 1
		}
		return 2 * int(l.Severity)
	}
	slices.SortStableFunc(locks, func(a, b algebra.Lock) int {
		return cmp.Or(cmp.Compare(a.Table.ID, b.Table.ID), strength(b)-strength(a))
	})
	for _, l := range locks {
		if mode := []lockMode{0, readLock, writeLock, writeLock}[l.Severity]; mode != 0 {
			if err := r.lock(ctx, mode, l.Table, l.Hash); err != nil {
				return err
			}
		}
	}
	return nil
}

// patientLockWaits is how many times over a request waits for a lock once asking again would cost its work.
const patientLockWaits = 48

func (r *request) lock(ctx context.Context, mode lockMode, table *catalog.Table, hash *catalog.RowHash) (err error) {
	t := r.open
	for range patientLockWaits {
		if err = t.lock(ctx, mode, table, hash); !bynet.Transient(err) || t.progress() == r.before || cmp.Or(ctx.Err(), t.epoch.ctx.Err()) != nil {
			break
		}
	}
	return err
}

// manipulate runs a query or a change.
func (r *request) manipulate(ctx context.Context, call plan.Call, within *work) error {
	program, err := r.prepare(ctx, func(b *binding) (*plan.Program, []*catalog.Table, error) {
		program, err := plan.Bind(call, b)
		return program, nil, err
	})
	if err != nil {
		return err
	}
	var returned int64
	w, deliver := within, func(row.Reader) error {
		return dberr.New(dberr.Syntax, "Syntax error: a macro that a trigger runs cannot return rows.")
	}
	if within == nil {
		w, deliver = r.newWork(), func(rows row.Reader) (err error) {
			if r.last && r.depth == 0 && r.open.progress() == 0 {
				r.open.close() // every AMP has fixed what it reads, so a slow client holds nobody up
			}
			returned, err = r.deliver(program.Columns, rows)
			return err
		}
	}
	changed, err := w.run(ctx, program, deliver)
	if err == nil && changed == 0 && program.Otherwise != nil {
		return r.manipulate(ctx, *program.Otherwise, within)
	}
	if within == nil {
		r.report(program.Kind, changed+returned, len(program.Columns))
	}
	return err
}

// deliver sends a result to the client.
func (r *request) deliver(columns []plan.Column, rows row.Reader) (count int64, _ error) {
	var part bynet.ResultPart
	for _, c := range columns {
		part.Columns = append(part.Columns, bynet.Column(c))
	}
	if err := r.send(part); err != nil {
		return 0, err
	}
	err := row.Batches(rows, func(batch row.Batch) error {
		count += batch.Count()
		return r.send(bynet.ResultPart{Rows: bynet.Bin(batch)})
	})
	return count, err
}

func (r *request) list(kind string, listing dictionary.Listing, err error) error {
	if err != nil {
		return err
	}
	stored, rows, err := listing.Encode()
	if err != nil {
		return err
	}
	var columns []plan.Column
	for _, c := range stored {
		columns = append(columns, plan.Column{Name: c.Name, Title: c.Name, Type: c.Type})
	}
	count, err := r.deliver(columns, &rows)
	r.report(kind, count, len(columns))
	return err
}

// administer runs a statement that is neither a query nor a change.
func (r *request) administer(ctx context.Context, call plan.Call) error {
	d := r.newBinding(ctx)
	switch stmt := call.Statement.(type) {
	case *syntax.Begin:
		r.depth++
		r.report("BEGIN TRANSACTION", 0, 0)
	case *syntax.SetQueryBand: // a label for workload management and query logs, which changes no result
		r.report("SET QUERY_BAND", 0, 0)
	case *syntax.SetDateForm:
		r.outcome.ANSIDate = &stmt.ANSI
		r.report("SET SESSION", 0, 0)
	case *syntax.UseDatabase:
		db, notices, err := r.ensure(catalog.DatabaseKind, stmt.Name)
		if err != nil {
			return err
		}
		r.outcome.Database, r.outcome.Notices, r.open.defined = db.Name, notices, true
		r.report("DATABASE", 0, 0)
	case *syntax.Help:
		listing, err := d.Help(stmt, call.Database)
		return r.list("HELP", listing, err)
	case *syntax.Show:
		listing, err := d.Show(stmt, call.Database)
		return r.list("SHOW", listing, err)
	case *syntax.Explain:
		call.Statement = stmt.Statement
		lines, err := plan.Explain(call, d)
		listing := dictionary.Listing{Heading: "Explanation:VARCHAR(75)"}
		for _, line := range lines {
			listing.Rows = append(listing.Rows, []string{line})
		}
		return r.list("EXPLAIN", listing, err)
	default:
		if comment, ok := stmt.(*syntax.Comment); ok && comment.Text == nil {
			listing, err := d.Comment(comment, call.Database)
			return r.list("SELECT", listing, err)
		}
		return r.define(ctx, call)
	}
	return nil
}

// define runs a DDL statement, which takes effect with the transaction's verdict.
func (r *request) define(ctx context.Context, call plan.Call) error {
	var change ddl.Change
	program, err := r.prepare(ctx, func(b *binding) (_ *plan.Program, _ []*catalog.Table, err error) {
		change, err = ddl.Prepare(ddl.Context{Dictionary: b.Dictionary, Site: r.site(), Call: call, Catalog: b, NewID: r.reserveID})
		return cmp.Or(change.Program, &plan.Program{}), change.Locks, err
	})
	if err == nil {
		err = change.Edit(&state.Draft{State: r.replica.State()})
	}
	if err != nil {
		return err
	}
	r.open.defined, r.open.effects = true, append(r.open.effects, func(d *state.Draft) error {
		d.Defined()
		return change.Edit(d)
	})
	count, err := r.newWork().run(ctx, program, nil)
	r.report(change.Kind, count, 0)
	return err
}

func (l *leader) reserveID() (id catalog.TableID, err error) {
	err = l.update(func(d *state.Draft) error {
		id = catalog.TableID(d.NewID())
		return nil
	})
	return id, err
}
