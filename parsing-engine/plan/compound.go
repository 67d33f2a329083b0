package plan

import (
	"slices"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// compound binds a set operation. As in Teradata, the first query's types are the result's.
func (b *binder) compound(c *syntax.Compound) (r result) {
	var arms []algebra.Arm
	for _, q := range c.Arms {
		tables := b.tables
		next := b.query(q, false)
		if sel, ok := q.(*syntax.Select); ok && sel.Top != nil {
			b.Failf(dberr.MisplacedTop, "TOP is not allowed in a set operation; put it in a derived table.")
		} else if ok && sel.From == nil && b.tables == tables {
			b.Failf(dberr.ArmWithoutTable, "A SELECT for a UNION, INTERSECT or MINUS must reference a table, such as FROM (SELECT 1 AS x) one.")
		}
		if arms == nil {
			r.columns = slices.Clone(next.columns)
		}
		arms = append(arms, b.arm(next, r.columns))
	}
	for i, column := range r.columns {
		r.columns[i].value = b.planner.NewColumn(column.name, column.shownType())
	}
	if r.rel = algebra.OneRow; c.Op != syntax.Union || !c.All {
		b.Ordered(r.values()...)
	}
	switch {
	case b.Err() != nil:
	case c.Op != syntax.Union:
		r.rel = b.compare(c, r.ids(), arms)
	case c.All:
		r.rel = algebra.Union(r.ids(), arms...)
	default:
		r.rel = algebra.Group(algebra.Union(r.ids(), arms...), r.ids(), nil)
	}
	for _, item := range c.OrderBy {
		if i := b.position(item.Expr, "ORDER BY", len(r.columns)); i >= 0 {
			r.order = append(r.order, ordering(r.columns[i].value.Cell, item))
		} else {
			b.Failf(dberr.NotSelected, "The ORDER BY of a set operation takes only positions, as in ORDER BY 1, 2.")
		}
	}
	return r
}

func (b *binder) arm(r result, first []column) algebra.Arm {
	if len(r.columns) != len(first) {
		b.Failf(dberr.ArmsDifferInLength, "The select lists of a set operation have %d and %d columns.", len(first), len(r.columns))
		return algebra.Arm{}
	}
	values := r.values()
	for i, e := range values {
		from, to := e.Type, first[i].shownType()
		if from.Kind != types.Null && (from.IsText() != to.IsText() || from.IsNumeric() != to.IsNumeric() || from.IsDateTime() && from.Kind != to.Kind) {
			b.Failf(dberr.ArmsDifferInType, "Column %d of a set operation is %s in the first query and %s in another; CAST one of them.", i+1, to, from)
		}
		values[i] = b.retyped(e, to)
	}
	rel, ids := b.compute(r.rel, values, nil)
	return algebra.Arm{Rel: rel, Columns: ids}
}

// compare is INTERSECT or EXCEPT: it groups the rows of both arms, and sees which arms each group is from.
// For ALL it first numbers each arm's repeats, which makes them differ.
func (b *binder) compare(c *syntax.Compound, keys []algebra.ID, arms []algebra.Arm) *algebra.Rel {
	for i, arm := range arms {
		var extra []*expr.Expr
		if c.All {
			extra = []*expr.Expr{nil}
			arm.Rel, extra[0] = b.numbered(arm.Rel, arm.Columns, nil)
		}
		rel, ids := b.compute(arm.Rel, append(extra, expr.Integer(i)), nil)
		arms[i] = algebra.Arm{Rel: rel, Columns: slices.Concat(arm.Columns, ids)}
	}
	all := slices.Concat(keys, b.planner.Copies(arms[0].Columns[len(keys):]))
	side := b.planner.Cell(all[len(all)-1])
	extreme := func(op expr.Op) algebra.Definition {
		return algebra.Definition{Column: b.planner.NewColumn("", side.Type).Cell, Value: expr.Node{Op: op, Type: side.Type}.With(side)}
	}
	least, most := extreme(expr.Min), extreme(expr.Max)
	wanted := expr.Test(syntax.Equal, b.planner.Cell(most.Column), expr.Integer(0))
	if c.Op == syntax.Intersect {
		wanted = expr.Test(syntax.Less, b.planner.Cell(least.Column), b.planner.Cell(most.Column))
	}
	return algebra.Filter(algebra.Group(algebra.Union(all, arms...), all[:len(all)-1], []algebra.Definition{least, most}), wanted)
}
