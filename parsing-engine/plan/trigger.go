package plan

import (
	"cmp"
	"regexp"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

type trigger struct {
	*syntax.CreateTrigger
	object *catalog.Object
}

// firing is what a trigger's statements see of the change that fired it.
type firing struct {
	planner *algebra.Planner
	rows    *scope
	tables  *namedQuery
	// all is set where the statements run once for all the rows, and is those.
	all *algebra.Rel
}

// triggersOf returns those that a change fires, in order.
func (b *binder) triggersOf(c change) (triggers []trigger) {
	event := syntax.OnUpdate
	if c.old == nil {
		event = syntax.OnInsert
	} else if c.values == nil {
		event = syntax.OnDelete
	}
	for _, o := range b.catalog.Triggers(c.table) {
		stmt, ok := parseObject[*syntax.CreateTrigger](b, o)
		if ok && !c.rebuilds && stmt.Event == event && (stmt.Columns == nil || overlap(c.assigned, b.columnsOf(c.table, stmt.Columns))) {
			triggers = append(triggers, trigger{stmt, o})
		}
	}
	slices.SortStableFunc(triggers, func(x, y trigger) int { return cmp.Compare(x.Order, y.Order) })
	return triggers
}

// transition returns the scope in which the trigger's names mean the old and the new row.
func (t trigger) transition(table *catalog.Table, old, next func(int) *expr.Expr) *scope {
	s := &scope{qualified: true}
	if t.OldRow != "" {
		s.sources = append(s.sources, rowOf(table, catalog.Name{Table: t.OldRow}, old))
	}
	if t.NewRow != "" {
		s.sources = append(s.sources, rowOf(table, catalog.Name{Table: t.NewRow}, next))
	}
	return s
}

// before applies a BEFORE trigger to the rows of a change.
func (b *binder) before(c *change, t trigger) {
	defer b.restore()()
	see := func() {
		b.environment = environment{scope: t.transition(c.table, cellsOf(c.table, c.old), cellsOf(c.table, c.new)), database: t.object.Database, owner: t.object.Name.Database}
	}
	see()
	var when []algebra.ID
	c.rows, when = b.compute(c.rows, []*expr.Expr{cmp.Or(b.where(t.When), always)}, nil)
	for _, stmt := range t.Body {
		switch see(); stmt := stmt.(type) {
		case *syntax.Rollback:
			if stmt.From != nil {
				b.Fail(dberr.Unsupported("ABORT with FROM in a BEFORE trigger"))
			}
			var never *expr.Expr
			c.rows, never = b.attach(c.rows, expr.And(b.planner.Cell(when[0]), b.where(stmt.Where)))
			c.rows = algebra.Assert(c.rows, step.Assertion{Never: never, Error: Aborted(stmt)})
		case *syntax.SetRow:
			for i := range c.values {
				c.values[i] = cellsOf(c.table, c.new)(i)
			}
			for n, i := range b.columnsOf(c.table, stmt.Set.Columns) {
				column := &c.table.Columns[i]
				c.values[i] = expr.If(b.planner.Cell(when[0]), b.converted(column, b.valueFor(column, stmt.Set.Values[n], "SET")), c.values[i])
				c.assigned = append(c.assigned, i)
			}
			b.assign(c)
		}
	}
}

// after plans the firing of an AFTER trigger. The change's rows are in a spool.
func (b *binder) after(c change, t trigger) {
	all := &firing{planner: b.planner, rows: t.transition(c.table, cellsOf(c.table, c.old), cellsOf(c.table, c.new))}
	for name, ids := range map[string][]algebra.ID{t.OldTable: c.old, t.NewTable: c.new} {
		all.tables = &namedQuery{all.tables, name, func(b *binder) *source {
			from, own := b.newRow(c.table)
			from.name, from.rel = catalog.Name{Table: name}, algebra.Union(own, algebra.Arm{Rel: c.rows, Columns: ids})
			return from
		}}
	}
	call := Call{Session: b.call.Session, Database: t.object.Database, Owner: t.object.Name.Database, Anywhere: b.call.Anywhere, firing: all, depth: b.call.depth + 1}
	if call.depth > MaxDepth {
		b.Failf(dberr.LimitExceeded, "Triggers and macros are nested deeper than the limit of %d, at %s.", MaxDepth, t.object.Name)
	}
	query := newBinder(call, b.catalog)
	query.outermost = nil
	rows := algebra.OneRow
	if t.EachRow {
		rows = c.rows
	}
	r, together := result{rel: query.filter(rows, query.where(t.When))}, t.EachRow && query.onlyAppends(t)
	if together {
		all.all, r.top = r.rel, new(1)
	} else if t.EachRow {
		for _, id := range slices.Concat(c.old, c.new) {
			r.columns, r.order = append(r.columns, column{value: b.planner.Cell(id)}), append(r.order, algebra.Order{Column: id})
		}
	}
	query.retrieve(r)
	program, err := query.finish()
	b.Fail(err)
	b.program.Firings = append(b.program.Firings, Firing{program, func(r row.Row) (calls []Call) {
		if !together {
			cells := make(row.Cells, len(c.old)+len(c.new))
			cells.Fill(r)
			constants := func(first int) func(int) *expr.Expr {
				return func(i int) *expr.Expr {
					return expr.Constant(c.table.Columns[i].Type, types.Decode(c.table.Columns[i].Type, cells[first+i]))
				}
			}
			call.firing = &firing{planner: b.planner, rows: t.transition(c.table, constants(0), constants(len(c.old))), tables: all.tables}
		}
		for _, call.Statement = range t.Body {
			calls = append(calls, call)
		}
		return calls
	}})
}

var mayHoldQuery = regexp.MustCompile(`(?i)\b(SEL|SELECT)\b`)

// onlyAppends reports whether a row trigger just inserts values into tables that have no triggers. Then it
// makes no difference to run it once for all the rows.
func (b *binder) onlyAppends(t trigger) bool {
	return !mayHoldQuery.MatchString(t.object.Text) && !slices.ContainsFunc(t.Body, func(stmt syntax.Statement) bool {
		insert, ok := stmt.(*syntax.Insert)
		if !ok {
			return true
		}
		entry, _ := b.catalog.Find(insert.Table, b.database)
		return entry.Table == nil || b.catalog.Triggers(entry.Table) != nil
	})
}
