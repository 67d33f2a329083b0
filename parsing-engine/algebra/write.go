package algebra

import (
	"slices"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// write is an operator that changes a table, and passes its rows on. No filter or domain ever comes to one.
type write struct {
	in    *Rel
	table *catalog.Table
	reads Set
	// place moves the rows to where they are written, and node makes the operator.
	place func(*Planner, *flow) *flow
	node  func(*Planner, *flow) *flow
}

func (w write) rel(more ...ID) *Rel { return over(w.in, w, w.reads, more...) }

func (w write) lower(p *Planner, need Set, _ []*expr.Expr) *flow {
	need = need.plus(w.reads)
	f := w.node(p, w.place(p, p.narrow(p.lower(w.in, need), need)))
	f.writes = w.table
	return f
}

func (write) within(*domain) *Rel { return nil }

func placeBy(ids ...ID) func(*Planner, *flow) *flow {
	return func(p *Planner, f *flow) *flow { return p.redistribute(f, ids) }
}

// NewRows says how to add rows to a table.
type NewRows struct {
	Table *catalog.Table
	// IDs has one for each column. Partition is that of the partition's number, if the table has any.
	IDs       []ID
	Partition ID
	// Address is the new column for where each row was put.
	Address ID
	// Single is set where there is at most one row.
	Single, SkipDuplicates bool
}

// Add stores rows, and gives those that it stored.
func Add(in *Rel, rows NewRows) *Rel {
	t, primary := rows.Table, Pick(rows.IDs, rows.Table.PrimaryIndex)
	w := write{in: in, table: t, reads: SetOf(rows.IDs...), place: placeBy(primary...)}
	if t.Partitioning != nil {
		w.reads = w.reads.With(rows.Partition)
	}
	if t.NoPI() {
		w.place = func(p *Planner, f *flow) *flow {
			if f.whole {
				return f.pinned(p.Anywhere)
			}
			return f
		}
	}
	w.node = func(p *Planner, f *flow) *flow {
		hash := f.hashOf(primary)
		if t.NoPI() { // its rows all have hash 0, and the lock on that guards their ids
			if hash = nil; rows.Single {
				hash = new(catalog.RowHash)
			}
		}
		p.Locks = append(p.Locks, Lock{t, hash, syntax.ForWrite})
		f = p.arrange(f, slices.Concat(rows.IDs, SetOf(f.columns...).minus(SetOf(rows.IDs...)).IDs()))
		add := &step.Add{Partition: max(0, f.at(rows.Partition)), SkipDuplicates: rows.SkipDuplicates, Alone: hash == nil}
		f = f.then(step.Node{Add: add}, append(slices.Clip(f.columns), rows.Address), "insert the rows into "+t.Name.String())
		f.hashedBy = append(slices.Clip(f.hashedBy), []ID{rows.Address})
		return f
	}
	return w.rel(rows.Address)
}

// Replace rewrites the rows at some addresses, or with no columns deletes them. Their scan has locked them.
func Replace(in *Rel, t *catalog.Table, address ID, columns []ID) *Rel {
	words := "update those rows of "
	if columns == nil {
		words = "delete those rows from "
	}
	return write{in, t, SetOf(columns...).With(address), placeBy(address), func(_ *Planner, f *flow) *flow {
		return f.then(step.Node{Replace: &step.Replace{Address: f.at(address), Cells: mapped(columns, f.at)}}, f.columns, words+t.Name.String())
	}}.rel()
}

// Index adds or removes the entries of rows. ids has one for each of the table's columns.
func Index(in *Rel, t *catalog.Table, index catalog.Index, ids []ID, address ID, remove bool) *Rel {
	keys := Pick(ids, index.Columns)
	w := write{in: in, table: t, reads: SetOf(keys...).With(address), place: placeBy(keys...)}
	if index.Local() {
		w.place = placeBy(address)
	}
	w.node = func(p *Planner, f *flow) *flow {
		words := "add entries to the index on "
		if remove {
			words = "remove entries from the index on "
		} else if index.Unique { // so that two transactions cannot both add one value
			p.Locks = append(p.Locks, Lock{t, f.hashOf(keys), syntax.ForWrite})
		}
		node := &step.Index{Index: index, Keys: p.keys(f, keys), Address: f.at(address), Remove: remove}
		return f.then(step.Node{Index: node}, f.columns, words+"("+strings.Join(t.Names(index.Columns), ", ")+")")
	}
	return w.rel()
}

// Clear adds the step that deletes all of a table's rows and index entries.
func (p *Planner) Clear(t *catalog.Table) *step.Step {
	p.Locks = append(p.Locks, Lock{Table: t, Severity: syntax.ForWrite})
	return p.emit(&flow{node: &step.Node{Clear: true}, writes: t}, &step.Step{Route: step.Counted}, "delete all the rows of "+t.Name.String())
}
