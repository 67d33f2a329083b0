package plan

import (
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// ViewColumns checks a view that is being made, and returns its columns.
func ViewColumns(call Call, view *catalog.Object, cat Catalog) (columns []catalog.Column, _ error) {
	b := newBinder(call, cat)
	for _, c := range b.view(view, "", 0).columns {
		columns = append(columns, catalog.Column{Name: c.name, Title: c.title, Type: c.shownType()})
	}
	return columns, b.Err()
}

// Subject returns the table of a trigger or a join index that is being made.
func Subject(call Call, cat Catalog) (*catalog.Table, error) {
	b := newBinder(call, cat)
	switch stmt := call.Statement.(type) {
	case *syntax.CreateTrigger:
		return b.permanent(stmt.Table), b.Err()
	case *syntax.CreateJoinIndex:
		if from := stmt.Query.From; len(from) == 1 {
			if ref, ok := from[0].(*syntax.TableRef); ok {
				return b.permanent(ref.Name), b.Err()
			}
		}
	}
	return nil, dberr.Unsupported("A join index that is not on one table")
}

// CheckTrigger binds a trigger that is being made, as if it had fired, so that its mistakes show now.
func CheckTrigger(call Call, o *catalog.Object, t *catalog.Table, cat Catalog) error {
	b := newBinder(call, cat)
	stmt, ok := parseObject[*syntax.CreateTrigger](b, o)
	if !ok {
		return b.Err()
	}
	b.columnsOf(t, stmt.Columns)
	from := b.stored(t, syntax.ForAccess, false)
	c := change{table: t, rows: from.rel, old: from.base.IDs, new: from.base.IDs, values: make([]*expr.Expr, len(t.Columns))}
	if stmt.Before {
		b.before(&c, trigger{stmt, o})
		return b.Err()
	}
	c.rows, _ = b.keep(c.rows, c.rows.Columns)
	if b.after(c, trigger{stmt, o}); b.Err() != nil {
		return b.Err()
	}
	for _, next := range b.program.Firings[0].Calls(nil) {
		if _, isExec := next.Statement.(*syntax.Exec); !isExec {
			_, err := Bind(next, cat)
			b.Fail(err)
		}
	}
	return b.Err()
}

// CheckMacro binds a macro that is being made, with NULL for each parameter, and returns the parameters.
func CheckMacro(call Call, macro *syntax.CreateMacro, cat Catalog) (parameters []catalog.Column, _ error) {
	b := newBinder(call, cat)
	for _, p := range macro.Parameters {
		parameters = append(parameters, b.columnOf(p.ColumnDef))
	}
	call = call.With(macro.Parameters, nil)
	for _, call.Statement = range macro.Body {
		switch call.Statement.(type) {
		case syntax.Definition:
			if len(macro.Body) > 1 {
				b.Failf(dberr.DDLNotLast, "A macro with a DDL statement has no other.")
			}
		case *syntax.Exec, *syntax.Begin, *syntax.End, *syntax.Help, *syntax.Show, *syntax.Explain, *syntax.SetQueryBand:
		default:
			_, err := Bind(call, cat)
			b.Fail(err)
		}
	}
	return parameters, b.Err()
}

// joinIndex returns the columns by which a join index finds rows. It is kept for all of them, even if it has a WHERE.
func (b *binder) joinIndex(t *catalog.Table, stmt *syntax.CreateJoinIndex) []int {
	q := *stmt.Query
	q.OrderBy, q.Items = nil, slices.Clone(q.Items)
	r := b.query(&q, false)
	if b.Err() == nil && (r.base == nil || !algebra.SetOf(r.ids()...).Within(algebra.SetOf(r.base.IDs...))) {
		b.Fail(dberr.Unsupported("A join index with aggregates or expressions"))
	}
	if b.Err() != nil {
		return nil
	}
	index := b.asSource(r, stmt.Name, nil)
	names := stmt.PrimaryIndex
	if names == nil {
		names = index.names()[:1]
	}
	return b.indexed(t, t.Names(b.assigned(index, names)))
}
